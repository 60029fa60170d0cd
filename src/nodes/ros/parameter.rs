//! Parameters, declared once and checked as a node starts. r2r has no validation, and refuses `3` for a float.

use std::{fmt, time::Duration};

use anyhow::{Context, Result};
use gamma_storage::setup::Setting;
use serde_yaml::Value as Yaml;

use super::Arguments;

pub struct Parameter {
    pub name: &'static str,
    pub kind: Kind,
    /// As a person would type it.
    pub default: &'static str,
    pub description: &'static str,
}

impl Parameter {
    pub const fn text(name: &'static str, default: &'static str, description: &'static str) -> Self {
        Self { name, kind: Kind::Text, default, description }
    }

    pub const fn flag(name: &'static str, default: bool, description: &'static str) -> Self {
        Self { name, kind: Kind::Flag, default: if default { "true" } else { "false" }, description }
    }
}

#[derive(Clone, Copy)]
pub enum Kind {
    Flag,
    /// The least and the most.
    Count(u32, u32),
    Seconds(f64, f64),
    Number(f64, f64),
    Text,
    OneOf(&'static [&'static str]),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Flag(bool),
    Count(u32),
    Number(f64),
    Text(String),
}

impl Kind {
    fn parse(self, text: &str) -> Option<Value> {
        match self {
            // rcl's spellings, which are YAML 1.1's.
            Self::Flag => match text.to_lowercase().as_str() {
                "true" | "yes" | "y" | "on" => Some(Value::Flag(true)),
                "false" | "no" | "n" | "off" => Some(Value::Flag(false)),
                _ => None,
            },
            Self::Count(least, most) => {
                let number = text
                    .parse::<f64>()
                    .ok()
                    .filter(|it| it.fract() == 0.0 && (least.into()..=most.into()).contains(it));
                number.map(|number| Value::Count(number as u32))
            }
            Self::Seconds(least, most) | Self::Number(least, most) => {
                text.parse().ok().filter(|it| (least..=most).contains(it)).map(Value::Number)
            }
            Self::OneOf(words) if !words.contains(&text) => None,
            Self::Text | Self::OneOf(_) => Some(Value::Text(text.into())),
        }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Flag => f.write_str("`true` or `false`"),
            Self::Count(least, most) => write!(f, "a whole number from {least} to {most}"),
            Self::Seconds(least, most) => write!(f, "{least} to {most} seconds"),
            Self::Number(least, most) => write!(f, "{least} to {most}"),
            Self::Text => f.write_str("text"),
            Self::OneOf(words) => write!(f, "`{}`", words.join("` or `")),
        }
    }
}

/// One node's values.
#[derive(Clone)]
pub struct Parameters(pub(super) Vec<(&'static Parameter, Value)>);

impl Parameters {
    pub fn resolve(declared: &[&'static Parameter], arguments: &Arguments, node: &str) -> Result<Self> {
        let settings = || arguments.settings.iter().filter(|setting| setting.scope.reaches(node));
        settings()
            .filter(|it| it.scope.names_one_node())
            .try_for_each(|it| it.check_name(declared.iter().map(|it| it.name)))?;
        let resolve = |&parameter: &&'static Parameter| {
            let Parameter { name, kind, default, .. } = parameter;
            let setting = settings().rfind(|setting| setting.name == *name);
            let text = setting.map_or(Some((*default).into()), |setting| scalar(&setting.value));
            let value = text.as_deref().and_then(|text| kind.parse(text)).with_context(|| {
                let given = text.map_or("a list or a map".into(), |text| format!("`{text}`"));
                format!(
                    "{}: `{name}` takes {kind}, not {given}",
                    setting.map_or("its default".into(), |setting| setting.origin.to_string())
                )
            });
            Ok((parameter, value?))
        };
        Ok(Self(declared.iter().map(resolve).collect::<Result<_>>()?))
    }

    pub(super) fn settings(&self) -> Vec<Setting> {
        let setting = |(Parameter { name, .. }, value): &(&Parameter, Value)| match value {
            Value::Flag(flag) => Setting::new(name, flag),
            Value::Count(count) => Setting::new(name, count),
            Value::Number(number) => Setting::new(name, number),
            Value::Text(text) => Setting::new(name, text),
        };
        self.0.iter().map(setting).collect()
    }

    pub(super) fn find(&self, name: &str) -> Option<&(&'static Parameter, Value)> {
        self.0.iter().find(|(parameter, _)| parameter.name == name)
    }

    /// Panics if the node reads a parameter that it has not declared as that kind, which any start would show.
    fn get<'a, T>(&'a self, parameter: &Parameter, as_kind: impl Fn(&'a Value) -> Option<T>) -> T {
        self.find(parameter.name).and_then(|(_, value)| as_kind(value)).expect(parameter.name)
    }

    pub fn flag(&self, parameter: &Parameter) -> bool {
        self.get(parameter, |value| if let Value::Flag(flag) = value { Some(*flag) } else { None })
    }

    pub fn count(&self, parameter: &Parameter) -> u32 {
        self.get(parameter, |value| if let Value::Count(count) = value { Some(*count) } else { None })
    }

    pub fn duration(&self, parameter: &Parameter) -> Duration {
        Duration::from_secs_f64(self.number(parameter))
    }

    pub fn number(&self, parameter: &Parameter) -> f64 {
        self.get(parameter, |value| if let Value::Number(number) = value { Some(*number) } else { None })
    }

    pub fn text(&self, parameter: &Parameter) -> &str {
        self.get(parameter, |value| if let Value::Text(text) = value { Some(text.as_str()) } else { None })
    }
}

fn scalar(value: &Yaml) -> Option<String> {
    match value {
        Yaml::Null => Some(String::new()),
        Yaml::Bool(flag) => Some(flag.to_string()),
        Yaml::Number(number) => Some(number.to_string()),
        Yaml::String(text) => Some(text.trim().into()),
        Yaml::Sequence(_) | Yaml::Mapping(_) | Yaml::Tagged(_) => None,
    }
}
