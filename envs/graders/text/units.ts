/** Units of time, length, mass, volume and money, in the singular. */
const MEASURES = new Set(
  [
    "s sec second min minute h hr hour day week month yr year",
    "mm cm centimeter centimetre m meter metre km kilometer kilometre in inch inche ft foot feet yd yard mi mile",
    "mg g gram kg kilogram oz ounce lb pound",
    "ml milliliter millilitre l liter litre",
    "cent $ dollar",
  ].flatMap((names) => names.split(" ")),
);

export function isMeasure(unit: string): boolean {
  return MEASURES.has(unit) || MEASURES.has(unit.replace(/(?<=..)s$/, ""));
}
