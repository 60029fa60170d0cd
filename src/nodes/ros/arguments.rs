//! The parameter settings in `--ros-args`. r2r panics on a missing file, and ignores `/**/node` and misspelt names.

use std::{env, fmt::Display, path::Path};

use anyhow::{Context, Result, anyhow, bail};
use gamma_storage::files::{self, MEGABYTE};
use gamma_text::suggestion;
use serde_yaml::Value;

use super::parameter_file::{self, Entry};

#[derive(Clone, Debug, PartialEq)]
pub enum Scope {
    /// `-p NAME:=VALUE`.
    Process,
    /// A node's name, in which `*` stands for one part and `**` for any number.
    Nodes(String),
}

pub struct Setting {
    pub scope: Scope,
    pub name: String,
    pub value: Value,
    /// Where a person would mend it.
    pub origin: Box<dyn Display + Send + Sync>,
}

#[derive(Default)]
pub struct Arguments {
    pub program: String,
    /// What stands outside `--ros-args`.
    pub own: Vec<String>,
    /// Later ones win.
    pub settings: Vec<Setting>,
    /// From and to, without any node's prefix.
    pub remaps: Vec<(String, String)>,
}

impl Arguments {
    pub fn of_process() -> Result<Self> {
        let words =
            env::args_os().map(|word| word.into_string().map_err(|word| anyhow!("the argument {word:?} is not UTF-8")));
        Self::parse(words.collect::<Result<Vec<_>>>()?)
    }

    pub fn parse(words: impl IntoIterator<Item = String>) -> Result<Self> {
        let mut words = words.into_iter();
        let (mut parsed, mut in_ros_args) =
            (Self { program: words.next().unwrap_or_default(), ..Self::default() }, false);
        while let Some(word) = words.next() {
            let mut operand = || words.next().with_context(|| format!("{word} needs a value"));
            match word.as_str() {
                "--ros-args" | "--" => in_ros_args = word != "--",
                _ if !in_ros_args => parsed.own.push(word),
                "-p" | "--param" => parsed.add_rule(&operand()?)?,
                "--params-file" => parsed.add_file(Path::new(&operand()?))?,
                "-r" | "--remap" => {
                    let (_, from, to) = split_rule(&operand()?)?;
                    parsed.remaps.push((from, to));
                }
                "--log-level" | "--log-config-file" | "--log-file-name" | "-e" | "--enclave" => drop(operand()?),
                _ if word.starts_with("--enable-") || word.starts_with("--disable-") => {}
                _ => bail!("`{word}` is no ROS argument; set a parameter with -p NAME:=VALUE"),
            }
        }
        Ok(parsed)
    }

    /// For any node.
    pub fn sets(&self, name: &str, text: &str) -> bool {
        self.texts(name).any(|value| value == text)
    }

    /// Each text that a parameter is set to, for any node.
    pub fn texts(&self, name: &str) -> impl Iterator<Item = &str> {
        let settings = self.settings.iter().filter(move |setting| setting.name == name);
        settings.filter_map(|setting| setting.value.as_str().map(str::trim))
    }

    pub fn renames_a_node_to(&self, name: &str) -> bool {
        self.remaps.iter().any(|(from, to)| matches!(from.as_str(), "__node" | "__name") && to == name)
    }

    fn add_rule(&mut self, rule: &str) -> Result<()> {
        let (node, name, value) = split_rule(rule)?;
        let value = serde_yaml::from_str(&value).unwrap_or(Value::String(value));
        self.settings.push(Setting {
            scope: node.map_or(Scope::Process, Scope::Nodes),
            name,
            value,
            origin: Box::new(format!("-p {rule}")),
        });
        Ok(())
    }

    fn add_file(&mut self, path: &Path) -> Result<()> {
        for Entry { node, name, value, place } in parameter_file::read(files::read_text(path, MEGABYTE)?)? {
            self.settings.push(Setting { scope: Scope::Nodes(node), name, value, origin: Box::new(place) });
        }
        Ok(())
    }
}

/// `[node:]name:=value`.
fn split_rule(rule: &str) -> Result<(Option<String>, String, String)> {
    let (name, value) = rule.split_once(":=").with_context(|| format!("write `{rule}` as NAME:=VALUE"))?;
    let (node, name) = name.split_once(':').map_or((None, name), |(node, name)| (Some(node.into()), name));
    Ok((node, name.into(), value.into()))
}

impl Setting {
    pub fn check_name<'a>(&self, declared: impl Iterator<Item = &'a str>) -> Result<()> {
        let mut names: Vec<&str> = declared.collect();
        if names.contains(&self.name.as_str()) {
            return Ok(());
        }
        names.sort_unstable();
        names.dedup();
        bail!("{}: `{}` is no parameter here; {}", self.origin, self.name, suggestion(&self.name, names))
    }
}

impl Scope {
    /// `node` is a full name. A bare name reaches its node in any namespace.
    pub fn reaches(&self, node: &str) -> bool {
        fn parts(name: &str) -> Vec<&str> {
            name.split('/').filter(|part| !part.is_empty()).collect()
        }
        fn fits(pattern: &[&str], name: &[&str]) -> bool {
            match (pattern, name) {
                (["**", rest @ ..], _) => (0..=name.len()).any(|skipped| fits(rest, &name[skipped..])),
                ([part, rest @ ..], [named, others @ ..]) => (part == named || *part == "*") && fits(rest, others),
                _ => pattern.is_empty() && name.is_empty(),
            }
        }
        match self {
            Self::Process => true,
            Self::Nodes(pattern) => {
                fits(&parts(pattern), &parts(node)) || parts(node).last() == Some(&pattern.as_str())
            }
        }
    }

    pub fn names_one_node(&self) -> bool {
        matches!(self, Self::Nodes(pattern) if !pattern.ends_with('*'))
    }
}
