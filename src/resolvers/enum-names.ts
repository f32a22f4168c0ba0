// The API writes NOVA_BERT where the command line and the database write nova-bert.

export function apiNameOf<Name extends string>(name: string): Name {
  return name.toUpperCase().replaceAll("-", "_") as Name;
}

export function ownNameOf<Name extends string>(name: string): Name {
  return name.toLowerCase().replaceAll("_", "-") as Name;
}
