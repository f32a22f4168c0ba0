// Small files in the shape of each system's export.

export const shopify = {
  products: `Handle,Title,Option1 Name,Option1 Value,Variant SKU,Variant Inventory Qty,Variant Barcode,Variant Price,Published,Status
kettle,Copper Kettle,Title,Default Title,'5512,3,'0712345678901,48.00,true,active
apron,Linen Apron,Size,Short,'00871,2,,31.00,true,active
apron,,,Long,'00872,4,,35.00,,
clog,Garden Clog,Size,41,GC,1,,26.00,true,active
clog,,,42,GC,0,,26.00,,
whisk,Wire Whisk - Large,Title,Default Title,,8,,6.50,true,active
sieve,Fine Sieve,Title,Default Title,SV,8,,9.00,true,draft
ladle,Deep Ladle,Size,S,LD-S,8,,7.00,true,archived
ladle,,,L,LD-L,8,,8.00,,
grater,Box Grater,Title,Default Title,GR,8,,11.00,false,active
`,
  orders: `Name,Email,Financial Status,Created at,Lineitem quantity,Lineitem name,Lineitem price,Lineitem sku,Cancelled at
#21,Mia@Example.org,paid,2026-03-02 09:00:00 +0100,1,Copper Kettle,48.00,5512,
#21,,,,2,Garden Clog - 42,26.00,GC,
#22,noor@example.org,partially_refunded,2026-03-03 09:00:00 +0100,1,Wire Whisk - Large,6.50,,
#22,noor@example.org,,2026-03-03 09:00:00 +0100,1,Linen Apron - Long,35.00,,
#23,olle@example.org,refunded,2026-03-04 09:00:00 +0100,1,Copper Kettle,48.00,5512,
#23,olle@example.org,,2026-03-04 09:00:00 +0100,1,Linen Apron - Short,31.00,00871,
#24,olle@example.org,paid,2026-03-05 09:00:00 +0100,1,Garden Clog - 41,26.00,GC,2026-03-05 09:30:00 +0100
`,
  customers: `Customer ID,First Name,Email,Accepts Email Marketing,Default Address Zip,Total Orders,Tags
'7001,Mia,MIA@example.org,yes,'01067,1,"trade, vip"
'7002,Noor,noor@example.org,no,,1,
'7003,Pia,,no,,0,
`,
};

export const wooCommerce = {
  english: String.raw`ID,Type,SKU,Name,Published,Visibility in catalog,Description,In stock?,Stock,Regular price,Categories,Parent,Attribute 1 name,Attribute 1 value(s)
30,variable,CAPE,Cape,1,visible,Felted.\nFiles go to C:\\new,1,6,,Wear > Coats,,Length,"Short, Long"
31,variation,CAPE-S,Cape - Short,1,visible,,1,parent,"79,90",,CAPE,Length,Short
32,variation,CAPE-L,Cape - Long,1,visible,,1,'-1,"89,90",,CAPE,Length,Long
33,simple,MUFF,Muff,'-1,visible,,1,2,"19,50",Wear,
34,simple,TOQUE,Toque,1,hidden,,1,2,"24,00",Wear,,,
`,
  headers: {
    German:
      "ID,Typ,Artikelnummer,Name,Veröffentlicht,Sichtbarkeit im Katalog,Beschreibung,Vorrätig?,Lager,Regulärer Preis,Kategorien,Übergeordnetes Produkt,Attribut 1 Name,Attribut 1 Wert(e)",
    French:
      "ID,Type,UGS,Nom,Publié,Visibilité dans le catalogue,Description,En Stock&nbsp;?,Stock,Tarif régulier,Catégories,Parent,Nom de l&rsquo;attribut 1,Valeur(s) de l’attribut 1 ",
    Spanish:
      "ID,Tipo,SKU,Nombre,Publicado,Visibilidad en el catálogo,Descripción,¿En inventario?,Inventario,Precio normal,Categorías,Superior,Nombre del atributo 1,Valor(es) del atributo 1",
    Turkish:
      "Kimlik,Tür,Stok kodu (SKU),İsim,Yayımlanmış,Katalogda görünürlük,Açıklama,Stokta?,Stok,Normal fiyat,Kategoriler,Ebeveyn,Nitelik 1 ismi,Nitelik 1 değer(ler)i",
  },
};

export const magento = `sku,store_view_code,product_type,categories,name,product_online,visibility,price,qty,is_in_stock,additional_attributes,configurable_variations
RUG,,configurable,"Shop/Home/Rugs,Shop/Wool\\/Jute",Loom Rug,1,"Catalog, Search",,0,1,"care=Shake, then air,rooms=Hall|Study","sku=RUG-1,width=90|sku=RUG-2,width=140"
RUG,fr,configurable,,Tapis,,,,,,,
RUG-1,,simple,Shop/Home/Rugs,Loom Rug 90,1,Not Visible Individually,60,2,1,width=90,
RUG-2,,simple,Shop/Home/Rugs,Loom Rug 140,1,Not Visible Individually,95,0,0,width=140,
MAT,,simple,Shop/Home,Door Mat,2,"Catalog, Search",14,9,1,"care=""Hose, dry"",rooms=""Hall""|""Porch""",
PAD,,simple,,Rug Pad,1,Not Visible Individually,5,9,1,,
`;

export const merchantFeed = {
  text: `id,title,availability,price,sale_price,image_link,item_group_id,size
vest-1,Quilted Vest - S,in_stock,44.00 GBP,,s.jpg,vest,S
belt,Woven Belt,in_stock,GBP 17.50,,b.jpg,,
vest-2,Quilted Vest - M,out_of_stock,44.00 GBP,39.00 GBP,m.jpg,vest,M
`,
  xml: `<?xml version="1.0" encoding="UTF-8"?>
<rss version="2.0" xmlns:g="http://base.google.com/ns/1.0"><channel><title>Shop</title>
<item><g:id>vest-1</g:id><title><![CDATA[Quilted Vest - S]]></title><g:availability>in_stock</g:availability>
  <g:price>44.00 GBP</g:price><g:image_link>s.jpg</g:image_link><g:item_group_id>vest</g:item_group_id><g:size>S</g:size></item>
<item><g:id>belt</g:id><title>Belts &amp; more</title><g:title>Woven Belt</g:title><g:availability>in_stock</g:availability>
  <g:price>17.50 GBP</g:price><g:image_link>b.jpg</g:image_link></item>
<item><g:id>vest-2</g:id><title>Quilted Vest - M</title><g:availability>out_of_stock</g:availability>
  <g:price>44.00 GBP</g:price><g:sale_price>39.00 GBP</g:sale_price><g:image_link>m.jpg</g:image_link>
  <g:item_group_id>vest</g:item_group_id><g:size>M</g:size></item>
</channel></rss>
`,
};

export const jsonLines = (...records) => records.map((one) => `${JSON.stringify(one)}\n`).join("");

const hit = (minute, event_name, user_id, user_pseudo_id, items, transaction_id) => ({
  event_date: "20260301",
  event_timestamp: `${Date.UTC(2026, 2, 2, 1, minute)}000`,
  ...{ event_name, user_id, user_pseudo_id, items, ecommerce: { transaction_id } },
  event_params: [{ key: "page", value: { string_value: "/" } }],
});

export const ga4 = {
  flat: `event_date,event_timestamp,event_name,user_id,user_pseudo_id,transaction_id,item_id,price,quantity
20260301,1772413260000000,view_item,,9051.1700,(not set),kettle,48,
20260301,1772413320000000,page_view,,9051.1700,,,,
20260301,1772413380000000,select_promotion,m1,42.8,,(not set),,
20260301,1772413440000000,purchase,m1,42.8,T1,kettle,48,2
20260301,1772413440000000,purchase,m1,42.8,T1,whisk,6.5,1
`,
  nested: jsonLines(
    hit(1, "view_item", null, "9051.1700", [{ item_id: "kettle", price: 48 }], "(not set)"),
    hit(2, "page_view", null, "9051.1700", []),
    hit(3, "select_promotion", "m1", "42.8", [{ item_id: "(not set)" }]),
    hit(
      4,
      "purchase",
      "m1",
      "42.8",
      [
        { item_id: "kettle", price: 48, quantity: "2" },
        { item_id: "whisk", price: 6.5, quantity: "1" },
      ],
      "T1",
    ),
  ),
};

export const call = (minute, event, userId, properties) => ({
  ...{ type: event ? "track" : "identify", event, userId, anonymousId: "device-4", properties },
  ...{ messageId: `message-${minute}`, timestamp: new Date(Date.UTC(2026, 2, 2, 1, minute)) },
});
const [kettle, whisk] = [
  { product_id: "kettle", price: 48 },
  { sku: "whisk", price: 6.5 },
];

export const segment = jsonLines(
  call(1, "Product Viewed", null, kettle),
  call(2, undefined, "m1"),
  call(3, "Product Removed", "m1", { product_id: "clog" }),
  call(4, "Order Completed", "m1", {
    order_id: "T1",
    revenue: 150.5,
    products: [kettle, whisk, { ...kettle, quantity: 2 }],
  }),
  call(4, "Order Completed", "m1", {
    order_id: "T1",
    revenue: 150.5,
    products: [kettle, whisk, { ...kettle, quantity: 2 }],
  }),
);

export const gorse = jsonLines(
  {
    FeedbackType: "dislike",
    UserId: "m1",
    ItemId: "clog",
    Value: 0,
    Timestamp: "2026-03-02T01:01:00Z",
  },
  {
    FeedbackType: "purchase",
    UserId: "m1",
    ItemId: "kettle",
    Value: 3,
    Timestamp: "2026-03-02T01:02:00Z",
  },
  {
    FeedbackType: "star",
    UserId: "m1",
    ItemId: "whisk",
    Value: 0,
    Timestamp: "0001-01-01T00:00:00Z",
  },
);

export const dateAndTime = `Date,Time,Customer,SKU,Qty
2026-03-02,4:30 PM,m1,whisk,1
2026-03-02,08:15:00,m1,kettle,1
`;

export const paidDate = `Order Number,Customer,SKU,Qty,Date Paid
72,m1,whisk,1,2026-03-02 16:30
71,m1,kettle,1,2026-03-02 08:15
`;

export const invoices = `Invoice,StockCode,Description,Quantity,InvoiceDate,Price,Customer ID
501,A1,Tin Lantern,6,2026-03-02 08:00,2.50,12
501,POST,POSTAGE,1,2026-03-02 08:00,18.00,12
502,A1,Tin Lantern,1,2026-03-03 08:00,4.00,13
502,B2,Jam Jar,5,2026-03-03 08:00,0.90,13
503,A1,Lantern (tin),2,2026-03-04 08:00,2.50,14
504,B2,smashed,-9,2026-03-05 08:00,0,
C505,B2,Jam Jar,-5,2026-03-06 08:00,0.90,13
`;
