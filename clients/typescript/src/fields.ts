// Generated messages as plain objects.

import type { Message } from "@bufbuild/protobuf";

export type Fields<M> = Readonly<Omit<M, keyof Message>>;

export function fieldsOf<M extends Message>(message: M): Fields<M> {
  const { $typeName, $unknown, ...fields } = message;
  return fields;
}
