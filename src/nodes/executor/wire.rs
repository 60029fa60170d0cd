//! Primitives and their effects as messages. No record holds them, so they have no stored types.

use anyhow::Result;
use gamma_arm::primitive::{Effect, Primitive};
use gamma_storage::cdr;
use r2r::{WrappedTypesupport, gamma_ros::msg};

pub fn from_primitive(primitive: &Primitive) -> Result<msg::Primitive> {
    Ok(msg::Primitive::from_serialized_bytes(&cdr::encode(primitive))?)
}

pub fn to_primitive(message: &msg::Primitive) -> Result<Primitive> {
    cdr::decode("gamma_ros/msg/Primitive", &message.to_serialized_bytes()?)
}

pub fn from_effect(effect: &Effect) -> Result<msg::Effect> {
    Ok(msg::Effect::from_serialized_bytes(&cdr::encode(effect))?)
}

pub fn to_effect(message: &msg::Effect) -> Result<Effect> {
    cdr::decode("gamma_ros/msg/Effect", &message.to_serialized_bytes()?)
}
