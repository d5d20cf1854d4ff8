import protobuf from 'protobufjs';
import { Refusal } from '../../model/errors';
import { containersAllowed, tooDense } from '../../model/scan-json';

/** The fields of opentelemetry-proto and google.rpc that we read or write. A decoder skips all others. */
const { root } = protobuf.parse(`
  syntax = "proto3";

  message Request { repeated ResourceSpans resource_spans = 1; }
  message ResourceSpans { Resource resource = 1; repeated ScopeSpans scope_spans = 2; }
  message Resource { repeated KeyValue attributes = 1; }
  message ScopeSpans { Scope scope = 1; repeated Span spans = 2; }
  message Scope { string name = 1; string version = 2; }
  message Span {
    bytes trace_id = 1;
    bytes span_id = 2;
    bytes parent_span_id = 4;
    string name = 5;
    int32 kind = 6;
    fixed64 start_time_unix_nano = 7;
    fixed64 end_time_unix_nano = 8;
    repeated KeyValue attributes = 9;
    repeated Event events = 11;
    repeated Link links = 13;
    Status status = 15;
  }
  message Event { fixed64 time_unix_nano = 1; string name = 2; repeated KeyValue attributes = 3; }
  message Link { bytes trace_id = 1; bytes span_id = 2; repeated KeyValue attributes = 4; }
  message Status { string message = 2; int32 code = 3; }

  message KeyValue { string key = 1; AnyValue value = 2; }
  message AnyValue {
    oneof value {
      string string_value = 1;
      bool bool_value = 2;
      int64 int_value = 3;
      double double_value = 4;
      ArrayValue array_value = 5;
      KeyValueList kvlist_value = 6;
      bytes bytes_value = 7;
    }
  }
  message ArrayValue { repeated AnyValue values = 1; }
  message KeyValueList { repeated KeyValue values = 1; }

  message Answer { PartialSuccess partial_success = 1; }
  message PartialSuccess { int64 rejected_spans = 1; string error_message = 2; }
  message Failure { int32 code = 1; string message = 2; }
`);

/** A request in the shape of its JSON, with ids in base64. */
export function decodeRequest(bytes: Uint8Array): unknown {
  const type = root.lookupType('Request');
  try {
    countMessages(type, bytes);
    return type.toObject(type.decode(bytes), { longs: String, bytes: String });
  } catch (error) {
    if (error instanceof Refusal) throw error;
    throw new Refusal(
      'malformed',
      `The body is not an OTLP request in protobuf: ${(error as Error).message}`,
    );
  }
}

const lengthPrefixed = 2;

/** Refuses a body that is too dense before it is decoded, since decoding makes an object of every message. */
function countMessages(request: protobuf.Type, bytes: Uint8Array): void {
  const allowed = containersAllowed(bytes.length);
  const reader = protobuf.Reader.create(bytes);
  const open = [{ type: request, end: bytes.length }];
  let count = 0;
  for (let inner; (inner = open.at(-1));) {
    if (reader.pos >= inner.end) {
      open.pop();
      continue;
    }
    const tag = reader.uint32();
    const [number, wireType] = [tag >>> 3, tag & 7];
    const type = inner.type.fieldsById[number]?.resolve().resolvedType;
    if (type instanceof protobuf.Type && wireType === lengthPrefixed) {
      if ((count += 1) > allowed) throw tooDense(allowed);
      const length = reader.uint32();
      open.push({ type, end: reader.pos + length });
    } else reader.skipType(wireType);
  }
}

export function encode(name: 'Answer' | 'Failure', message: object): Buffer {
  const type = root.lookupType(name);
  return Buffer.from(type.encode(type.fromObject(message)).finish());
}
