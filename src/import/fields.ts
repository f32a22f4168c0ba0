// The fields that each kind of file fills, and the column names that they go by.

export type Kind = "items" | "events" | "users";

export interface Field {
  name: string;
  /** How a message speaks of it, if a file must have it. */
  requiredAs?: string;
  /** A field whose column lets a file do without this one's. */
  unless?: string;
  /** Best first. Names in one tier are equally likely. Lower case, letters and digits only. */
  tiers: string[][];
}

function field(name: string, tiers: string[], requiredAs?: string): Field {
  return { name, requiredAs, tiers: tiers.map((tier) => tier.split(" ")) };
}

const itemNames = [
  "productid sku handle stockcode asin isbn movieid bookid articleid contentid trackid songid videoid itemcode productcode productsku itemnumber itemno",
  "item product movie article variantsku lineitemsku variantid",
];
const userNames = [
  "customerid clientid memberid accountid visitorid reviewerid shopperid buyerid customernumber customerno uid",
  "user customer username visitor",
  "email customeremail billingemail emailbilling",
  "shopper reviewer buyer member",
];

// These lists are for `columnOf`: the best name first, with spaces between.
export const itemColumns = ["itemid", ...itemNames].join(" ");
export const userColumns = ["userid", ...userNames].join(" ");
export const unitPriceColumns = "unitprice price lineitemprice itemprice itemcost";
export const lineOrderColumns =
  "orderid ordernumber orderno invoiceid invoicenumber invoiceno invoice transactionid lineitemquantity";

const laterTypes = ["feedbacktype behaviortype behaviourtype activitytype actiontype"];
const laterTimes = [
  "saledate salesdate solddate transactiondate transactiontime ordertime purchasetime dateordered datecreated createddate createdon orderplacedat placedat",
  "paiddate datepaid paidat paymentdate",
  "completeddate datecompleted completedat processedat",
];
/** Release 0.1 did not know these, so the IDs of the events that it stored were made without them. */
export const laterColumns = [...laterTypes, ...laterTimes].join(" ").split(" ");

/** A file of events with one of these columns holds order lines. */
export const orderColumn = /^((invoice|order)(no|number|id|date)?|lineitem.+)$/;

export const fieldsOf: Record<Kind, Field[]> = {
  items: [
    field("id", ["id", "itemid", ...itemNames], "item ID"),
    field("title", ["title", "name productname producttitle itemname itemtitle movietitle"]),
    field("description", [
      "description",
      "bodyhtml productdescription itemdescription longdescription desc",
      "body summary overview shortdescription",
    ]),
    field("vector", ["vector", "embedding embeddings"]),
    field("parentId", ["parentid", "parentitemid parentproductid"]),
  ],
  users: [field("id", ["id", "userid", ...userNames], "user ID")],
  events: [
    { ...field("userId", ["userid", ...userNames], "user ID"), unless: "orderId" },
    field("itemId", ["itemid", ...itemNames], "item ID"),
    field("type", [
      "type",
      "eventtype event eventname action interaction interactiontype",
      ...laterTypes,
    ]),
    field("rating", ["rating", "stars score overall"]),
    field("orderId", [
      ...["orderid", "ordernumber", "orderno", "invoiceid", "invoicenumber", "invoiceno"],
      ...["invoice", "transactionid", "receiptid", "receiptno", "basketid", "order"],
    ]),
    field("quantity", [
      ...["quantity", "qty", "lineitemquantity", "itemquantity", "productquantity"],
      ...["qtyordered", "quantityordered", "quantitypurchased"],
    ]),
    // Not "total" or "subtotal", which exports repeat for the whole order on each of its lines.
    field("value", [
      ...["value", "eventvalue", "linetotal", "rowtotal", "itemtotal", "itemrevenue"],
      ...["revenue", "amount"],
    ]),
    field("unitPrice", unitPriceColumns.split(" ")),
    field("market", [
      ...["market", "storefront", "country", "countrycode", "shippingcountry", "billingcountry"],
      ...["countrycodeshipping", "countrycodebilling", "geocountry"],
    ]),
    field("occurredAt", [
      "occurredat",
      "timestamp datetime date time ts eventtime eventdate eventtimestamp invoicedate orderdate purchasedate unixreviewtime unixtime timestampms",
      "createdat created purchasedat orderedat",
      ...laterTimes.flatMap((names) => names.split(" ")),
    ]),
    field("requestId", ["requestid"]),
    // A column named just "id" often numbers the rows, and would make two files' events collide.
    field("id", ["eventid"]),
  ],
};
