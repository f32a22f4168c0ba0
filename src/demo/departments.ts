// What the demo shop sells. Every brand is made up.

/** A kind of product, and its usual price. */
export type Product = [name: string, price: number];

/** Something that gets used up, and is bought again and again. */
export interface Supply {
  product: Product;
  /** The product whose owners need it. */
  usedWith: string;
  lastsDays: number;
}

export interface Department {
  name: string;
  brands: string[];
  /** What an item may be said to be; these become its tags. */
  qualities: string[];
  uses: string[];
  /** Each in the order in which people tend to buy them: a tent, then a sleeping bag. */
  kits: Product[][];
  supplies: Supply[];
}

function department(
  name: string,
  words: { brands: string; qualities: string; uses: string },
  supplies: Supply[],
  ...kits: Record<string, number>[]
): Department {
  return {
    name,
    brands: words.brands.split(", "),
    qualities: words.qualities.split(", "),
    uses: words.uses.split(", "),
    kits: kits.map((kit) => Object.entries(kit)),
    supplies,
  };
}

export const departments: Department[] = [
  department(
    "Camping",
    {
      brands: "Fellgate, Tarn & Moss, Larchline, Corriewood",
      qualities: "ultralight, compact, all-season, rugged, recycled, weatherproof, classic",
      uses: "long trails, family weekends, cold nights, festivals, alpine trips",
    },
    [
      { product: ["Gas Cartridge", 7], usedWith: "Camp Stove", lastsDays: 18 },
      { product: ["Boot Wax", 9], usedWith: "Hiking Boots", lastsDays: 30 },
    ],
    { Tent: 220, "Sleeping Bag": 120, "Sleeping Mat": 60, Lantern: 28, "Camp Stove": 55 },
    { "Hiking Boots": 140, "Wool Socks": 16, Backpack: 110, "Rain Jacket": 130, Headlamp: 32 },
  ),
  department(
    "Kitchen",
    {
      brands: "Ombrelle, Hearthwick, Casa Verrano, Tindlow",
      qualities: "stainless, handmade, compact, professional, classic, enamelled, everyday",
      uses: "small kitchens, slow mornings, dinner parties, first homes, keen cooks",
    },
    [
      { product: ["Coffee Beans", 12], usedWith: "Coffee Grinder", lastsDays: 12 },
      { product: ["Bread Flour", 5], usedWith: "Mixing Bowl", lastsDays: 14 },
    ],
    { "Espresso Maker": 180, "Coffee Grinder": 75, "Milk Jug": 18, "Cup Set": 26, Canister: 15 },
    { "Dutch Oven": 95, "Mixing Bowl": 22, "Kitchen Scale": 25, "Bread Knife": 38, Apron: 24 },
  ),
  department(
    "Cycling",
    {
      brands: "Velomira, Spokewright, Col du Nord, Gritlane",
      qualities: "lightweight, reflective, aero, rugged, foldable, classic, weatherproof",
      uses: "the daily commute, gravel roads, long climbs, touring, winter rides",
    },
    [
      { product: ["Inner Tube", 7], usedWith: "Floor Pump", lastsDays: 28 },
      { product: ["Chain Oil", 8], usedWith: "Chain Brush", lastsDays: 24 },
    ],
    { Bicycle: 780, Helmet: 70, "Bike Lock": 42, "Bike Lights": 35, Pannier: 65 },
    { "Repair Stand": 120, "Tool Kit": 48, "Floor Pump": 40, "Tyre Set": 62, "Chain Brush": 9 },
  ),
  department(
    "Garden",
    {
      brands: "Quince & Rowan, Loamsmith, Greenhallow, Pottersby",
      qualities: "galvanised, handmade, compact, recycled, heavy-duty, classic, ergonomic",
      uses: "balconies, allotments, orchards, herb gardens, beginners",
    },
    [
      { product: ["Potting Soil", 8], usedWith: "Seed Tray", lastsDays: 20 },
      { product: ["Plant Food", 9], usedWith: "Watering Can", lastsDays: 21 },
    ],
    { "Raised Bed": 90, Trowel: 14, "Seed Tray": 8, "Watering Can": 27, "Compost Bin": 58 },
    { Trellis: 45, "Plant Ties": 6, Secateurs: 34, "Garden Gloves": 15, "Harvest Basket": 30 },
  ),
  department(
    "Music",
    {
      brands: "Aurelane, Thrumley, Nightjar Audio, Sonnet Nine",
      qualities: "vintage, portable, studio, handmade, compact, professional, entry-level",
      uses: "home studios, small stages, late practice, living rooms, touring",
    },
    [
      { product: ["Guitar Strings", 10], usedWith: "Guitar", lastsDays: 25 },
      { product: ["Record Sleeves", 11], usedWith: "Record Crate", lastsDays: 30 },
    ],
    { Guitar: 420, Tuner: 18, "Guitar Strap": 25, Amplifier: 190, "Effects Pedal": 85 },
    { Turntable: 260, Speakers: 210, "Record Brush": 14, "Record Crate": 36, Headphones: 120 },
  ),
  department(
    "Fitness",
    {
      brands: "Stridewell, Kestra, Evenkeel, Marlo Motion",
      qualities: "lightweight, recycled, premium, travel, everyday, durable, washable",
      uses: "early starts, race day, recovery, home workouts, beginners",
    },
    [
      { product: ["Energy Gel", 14], usedWith: "Running Shoes", lastsDays: 12 },
      { product: ["Mat Cleaner", 8], usedWith: "Yoga Mat", lastsDays: 28 },
    ],
    { "Running Shoes": 125, "Running Shorts": 38, "Sports Watch": 199, "Water Bottle": 17 },
    { "Yoga Mat": 52, "Yoga Block": 14, Leggings: 48, Bolster: 44, "Foam Roller": 26, Towel: 19 },
  ),
];

export const colours = ["slate", "moss", "rust", "sand", "navy", "ivory", "plum", "ochre", "black"];

/** A model's name is one of each: Ashford, Brackenmere. */
export const modelStarts = (
  "Ash Alder Black Bracken Bright Cedar Clear Cold Dun East Elm Fair Fern Fox Glen Gold Hazel " +
  "High Holly Iron Lark Long Maple Mill North Oak Pine Raven Red Silver Stone Thorn West Wild"
).split(" ");
export const modelEnds = (
  "ford mere dale ridge brook field wood haven crest wick moor ton bury gate shore fell combe " +
  "worth stead bank"
).split(" ");

export const givenNames = (
  "Ada Amir Bea Carlos Chen Dara Elif Emeka Freya Hana Ines Ivan Jonas Kavya Leila Luca Maya " +
  "Mateo Nia Noor Omar Priya Rosa Sam Sofia Tariq Theo Uma Wen Yuki Zoe"
).split(" ");
export const familyNames = (
  "Abe Alvarez Berg Costa Diallo Dubois Evans Fischer Gupta Haddad Ito Jensen Kim Kowalski Li " +
  "Mensah Moreau Novak Okafor Park Quinn Rossi Silva Singh Tanaka Walsh Yilmaz"
).split(" ");
