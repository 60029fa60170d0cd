//! What is read of a COCO file. VIA and Roboflow may write a number as text, and an unknown size is -1 or null.

use serde::{Deserialize, Deserializer, de::Error};
use serde_json::Value;

#[derive(Deserialize)]
pub struct Coco {
    #[serde(default)]
    pub info: Value,
    pub images: Vec<Picture>,
    pub annotations: Vec<Annotation>,
    pub categories: Vec<Category>,
}

#[derive(Deserialize)]
pub struct Picture {
    pub id: Id,
    pub file_name: String,
    width: Option<Number>,
    height: Option<Number>,
}

#[derive(Deserialize)]
pub struct Annotation {
    pub image_id: Id,
    /// VIA leaves it out for a region that has no class.
    pub category_id: Option<Id>,
    /// Left, top, width and height, from the picture's corner.
    #[serde(default)]
    pub bbox: Vec<Number>,
    #[serde(default)]
    attributes: Value,
}

#[derive(Deserialize)]
pub struct Category {
    pub id: Id,
    pub name: String,
}

/// `1` and `"1"` are the same.
#[derive(PartialEq, Eq, Hash)]
pub struct Id(pub String);

#[derive(Clone, Copy)]
pub struct Number(pub f32);

impl<'de> Deserialize<'de> for Id {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match Value::deserialize(deserializer)? {
            Value::String(text) => Ok(Self(text.trim().into())),
            Value::Number(number) => Ok(Self(number.to_string().trim_end_matches(".0").into())),
            other => Err(D::Error::custom(format!("{other} is no number"))),
        }
    }
}

impl<'de> Deserialize<'de> for Number {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let Id(text) = Id::deserialize(deserializer)?;
        let number = text.parse().ok().filter(|number: &f32| number.is_finite());
        number.map(Self).ok_or_else(|| D::Error::custom(format!("{text:?} is no number")))
    }
}

impl Coco {
    pub fn is_label_studios(&self) -> bool {
        self.info["contributor"] == "Label Studio"
    }
}

impl Picture {
    /// The width and the height at which it was labelled, if the file says.
    pub fn size(&self) -> Option<(u32, u32)> {
        let (Number(width), Number(height)) = (self.width?, self.height?);
        (width > 0.0 && height > 0.0).then_some((width as u32, height as u32))
    }
}

impl Annotation {
    /// CVAT gives a turned box as it was before the turn about its centre, and the angle in degrees.
    pub fn rotation(&self) -> f32 {
        Number::deserialize(&self.attributes["rotation"]).map_or(0.0, |degrees| degrees.0.to_radians())
    }
}
