// WooCommerce translates its export's headers, and none of its values. These are their spellings, past
// and present, in Dutch, French, German, Italian, Japanese, Polish, Portuguese, Russian, Spanish,
// Swedish and Turkish.

import { nameKey } from "../mapping.js";

/** # stands for a number. */
const translations = {
  ID: "Identyfikator | Kimlik",
  Type: "Typ | Tipo | Rodzaj | Тип | Tür | タイプ",
  SKU: "Artikelnummer | UGS | COD | REF | Артикул | Artikelnr | Stok kodu (SKU)",
  Name: "Nom | Nombre | Nome | Naam | Nazwa | Имя | Namn | İsim | 名前",
  Published:
    "Veröffentlicht | Publié | Publicado | Pubblicato | Gepubliceerd | Opublikowano | Opublikowany | Опубликован | Publicerad | Yayımlanmış | 公開済み",
  "Is featured?":
    "Ist hervorgehoben? | Mis en avant ? | ¿Está destacado? | In primo piano? | Em destaque? | Uitgelicht? | Wyróżniony produkt? | рекомендуемый? | Är utvald? | Öne çıkan? | オススメですか ?",
  "Visibility in catalog":
    "Sichtbarkeit im Katalog | Visibilité dans le catalogue | Visibilidad en el catálogo | Visibilità nel catalogo | Visibilidade no catálogo | Zichtbaarheid in catalogus | Widoczność w katalogu | Видимость в каталоге | Synlighet i katalog | Katalogda görünürlük | 表示されるカテゴリー | カタログでの表示",
  "Short description":
    "Kurzbeschreibung | Description courte | Descripción corta | Breve descrizione | Descrição curta | Descrição breve | Korte beschrijving | Korte omschrijving | Krótki opis | Короткое описание | Краткое описание | Kort beskrivning | Kısa açıklama | 簡単な説明",
  Description:
    "Beschreibung | Descripción | Descrizione | Descrição | Beschrijving | Opis | Описание | Beskrivning | Açıklama | 説明",
  "In stock?":
    "Vorrätig? | En stock ? | ¿Existencias? | ¿En inventario? | Em estoque? | Em stock? | Op voorraad? | W magazynie? | В наличии? | I lager? | Stokta? | 在庫の有無",
  Stock:
    "Bestand | Lager | Inventario | Magazzino | Estoque | Voorraad | Stan magazynowy | Magazyn | Запасы | Lagersaldo | Stok | 在庫",
  "Backorders allowed?":
    "Lieferrückstände erlaubt? | Lieferrückstande erlaubt? | Rückstände erlaubt? | Autoriser les commandes de produits en rupture ? | ¿Permitir reservas de productos agotados? | Abilita gli ordini arretrati? | São permitidas encomendas? | Permitir encomendas pendentes? | Nabestellingen toestaan? | Pozwalać na zamówienia oczekujące (na dostawę do magazynu)? | Задержанный заказ возможен? | Возможен ли предзаказ? | Tillåt restnoteringar? | Restorder tillåtet? | Yok satmaya izin? | Ön Siparişe İzin Ver? | 在庫待ちを許可する ? | お取り寄せを許可する ?",
  "Sale price":
    "Angebotspreis | Tarif promo | Precio rebajado | Prezzo in offerta | Preço promocional | Actieprijs | Cena promocyjna | Цена распродажи | Reapris | İndirimli satış fiyatı | セール価格",
  "Regular price":
    "Regulärer Preis | Tarif régulier | Precio normal | Prezzo di listino | Preço | Preço normal | Reguliere prijs | Cena | Базовая цена | Ordinarie pris | Normal fiyat | 標準価格",
  Categories:
    "Kategorien | Catégories | Categorías | Categorie | Categorias | Categorieën | Kategorie | Категории | Kategorier | Kategoriler | カテゴリー",
  Tags: "Schlagwörter | Étiquettes | Etiquetas | Tag | Etichette | Znaczniki | Tagi | Метки | Etiketter | Taggar | Etiketler | タグ",
  Images:
    "Bilder | Imágenes | Immagine | Imagens | Afbeeldingen | Obrazki | Изображения | Görseller | 画像",
  Parent:
    "Übergeordnetes Produkt | Superior | Genitore | Produto ascendente | Pai | Ascendente | Hoofd | Nadrzędny | Rodzic | Родительский | Överordnad | Förälder | Ebeveyn | 親",
  "Grouped products":
    "Gruppierte Produkte | Groupes de produits | Produits groupés | Productos agrupados | Prodotti raggruppati | Produtos agrupados | Grupo de produtos | Gegroepeerde producten | Produkty grupowe | Сгруппированные товары | Сгруппированные продукты | Grupperade produkter | Gruplanmış ürünler | セット販売商品",
  Upsells:
    'Zusatzverkäufe | Produits suggérés | Montée en gamme | Ventas dirigidas | Up-sell | Aumenta vendas | Aumentar vendas | Sprzedaż dodatkowa | Produkty "up-sell" | Апсейл | Uppförsäljning | Merförsäljning | Yukarı satışlar | アップセル',
  "Cross-sells":
    'Cross-Sells (Querverkäufe) | Ventes croisées | Ventas cruzadas | Cross-sell | Venda cruzada | Vendas cruzadas | Sprzedaż krzyżowa | Produkty "Cross-sell" | Кросселы | Korsförsäljning | Çapraz satışlar | クロスセル',
  Brands: "Marken | Marques | Marcas | Marchi | Merken | Marki | Varumärken | Markalar",
  "Attribute # name":
    "Attribut # Name | Nom de l’attribut # | Nombre del atributo # | Nome dell'attributo # | Attributo # nome | Nome do atributo # | Atributo # nome | Attribuut # naam | Naam eigenschap # | Nazwa atrybutu # | Имя атрибута # | Attribut # namn | Nitelik # ismi | 属性 # の名前",
  "Attribute # value(s)":
    "Attribut # Wert(e) | Valeur(s) de l’attribut # | Valor(es) del atributo # | Valore dell'attributo # | Attributo # valuta(e) | Valores do atributo # | Atributo # valor(es) | Attribuut # waarde(n) | Waarde eigenschap # | Wartości atrybutu # | Значение(-я) аттрибута(-ов) # | Attribut # värde(n) | Nitelik # değer(ler)i | 属性 # の値",
};

const englishNames = new Map(
  Object.entries(translations).flatMap(([english, others]) =>
    others.split(" | ").map((other) => [nameKey(other), english] as const),
  ),
);

/** The header itself, if it is English or unknown. */
export function inEnglish(header: string): string {
  // The French headers hold HTML entities.
  const key = nameKey(header.replace(/&\w+;|\d+/g, ""));
  const [english = header, number] = [englishNames.get(key), /\d+/.exec(header)?.[0]];
  return english.includes("#") === Boolean(number) ? english.replace("#", number ?? "") : header;
}
