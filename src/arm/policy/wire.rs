//! Requests and replies as bytes. An array is a map whose keys are bytes, not strings, or the server takes it for a dict.

use rmpv::Value;

use super::Chunk;

const MAX_STEPS: usize = 1000;

#[derive(Default)]
pub struct Request(Vec<(Value, Value)>);

impl Request {
    pub fn add_text(&mut self, key: &str, text: &str) {
        self.0.push((key.into(), text.into()));
    }

    pub fn add_numbers(&mut self, key: &str, numbers: &[f64]) {
        let bytes = numbers.iter().flat_map(|number| (*number as f32).to_le_bytes()).collect();
        self.add_array(key, "<f4", &[numbers.len()], bytes);
    }

    pub fn add_picture(&mut self, key: &str, [height, width]: [u32; 2], rgb: Vec<u8>) {
        self.add_array(key, "|u1", &[height as usize, width as usize, 3], rgb);
    }

    fn add_array(&mut self, key: &str, dtype: &str, shape: &[usize], data: Vec<u8>) {
        let shape = Value::Array(shape.iter().map(|&size| size.into()).collect());
        let fields = [("__ndarray__", true.into()), ("data", data.into()), ("dtype", dtype.into()), ("shape", shape)];
        self.0.push((key.into(), Value::Map(fields.map(|(name, value)| (name.as_bytes().into(), value)).into())));
    }

    pub(super) fn into_bytes(self) -> Vec<u8> {
        let mut bytes = vec![];
        rmpv::encode::write_value(&mut bytes, &Value::Map(self.0)).expect("a Vec takes any number of bytes");
        bytes
    }
}

pub fn actions(mut reply: &[u8]) -> Result<Chunk, String> {
    let reply = rmpv::decode::read_value_with_max_depth(&mut reply, 32)
        .map_err(|error| format!("it is no msgpack: {error}"))?;
    let array = field(&reply, "actions").ok_or("it has no `actions`")?;
    let part = |name| field(array, name).ok_or("its `actions` are no numpy array");
    let shape: Vec<usize> =
        part("shape")?.as_array().into_iter().flatten().map(|it| it.as_u64().unwrap_or(0) as usize).collect();
    let data = part("data")?.as_slice().unwrap_or_default();
    let numbers: Vec<f64> = match part("dtype")?.as_str().unwrap_or_default() {
        "<f4" => data.as_chunks().0.iter().map(|bytes| f32::from_le_bytes(*bytes).into()).collect(),
        "<f8" => data.as_chunks().0.iter().map(|bytes| f64::from_le_bytes(*bytes)).collect(),
        other => return Err(format!("its actions are of the type {other:?}, not float32 or float64")),
    };
    match shape[..] {
        [steps @ 1..=MAX_STEPS, width @ (1..)] if steps.checked_mul(width) == Some(numbers.len()) => {
            Ok(numbers.chunks(width).map(Into::into).collect())
        }
        _ => Err(format!(
            "its {} numbers have the shape {shape:?}, not 1 to {MAX_STEPS} steps by their numbers",
            numbers.len()
        )),
    }
}

/// Takes a key of either kind.
fn field<'a>(map: &'a Value, name: &str) -> Option<&'a Value> {
    map.as_map()?.iter().find(|(key, _)| key.as_slice() == Some(name.as_bytes())).map(|(_, value)| value)
}
