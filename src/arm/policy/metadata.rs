//! A policy server's metadata, as a record keeps it. openpi sends its training configuration's `policy_metadata`.

use rmpv::Value;
use serde_json::{Map, Value as Json};

const MAX_DEPTH: usize = 32;
/// Of one entry's JSON. What names a policy is short.
const MAX_ENTRY_BYTES: usize = 1000;
const MAX_ENTRIES: usize = 100;

/// One JSON object, with its keys in order. It is empty for a greeting that is no map.
pub fn as_json(mut greeting: &[u8]) -> String {
    let read = rmpv::decode::read_value_with_max_depth(&mut greeting, MAX_DEPTH);
    let mut entries = read.ok().as_ref().and_then(Value::as_map).map(|map| to_object(map)).unwrap_or_default();
    entries.retain(|key, value| key.len() + value.to_string().len() <= MAX_ENTRY_BYTES);
    entries.sort_keys();
    Json::Object(entries.into_iter().take(MAX_ENTRIES).collect()).to_string()
}

/// A NumPy array is a map with bytes for keys, and so comes out empty.
fn to_object(map: &[(Value, Value)]) -> Map<String, Json> {
    map.iter().filter_map(|(key, value)| Some((key.as_str()?.into(), to_json(value)))).collect()
}

fn to_json(value: &Value) -> Json {
    match value {
        Value::Boolean(flag) => (*flag).into(),
        Value::Integer(number) => number.as_i64().map_or_else(|| number.as_u64().into(), Json::from),
        Value::F32(_) | Value::F64(_) => value.as_f64().into(),
        Value::String(text) => text.as_str().into(),
        Value::Array(items) => items.iter().map(to_json).collect(),
        Value::Map(map) => to_object(map).into(),
        Value::Nil | Value::Binary(_) | Value::Ext(..) => Json::Null,
    }
}
