//! The XML of a URDF, read as urdfdom reads it: the robot's own links and joints, and the first of each of a joint's
//! elements. Shapes, materials, limits and other tools' elements are not looked at, so no fault of theirs matters.

use std::collections::HashMap;

use anyhow::{Context, Result, anyhow, bail, ensure};
use k::{Isometry3, JointType, Translation3, UnitQuaternion, Vector3, nalgebra::Unit};
use quick_xml::{
    Reader,
    events::{BytesStart, Event},
};

use super::{Coupling, Joint, Urdf};

type Attributes = HashMap<String, String>;

/// A `joint` element, and its children by name.
struct JointElement {
    own: Attributes,
    children: HashMap<String, Attributes>,
}

pub fn read(description: &str, urdf: &mut Urdf) -> Result<()> {
    let mut reader = Reader::from_str(description);
    reader.config_mut().expand_empty_elements = true;
    reader.config_mut().allow_dangling_amp = true;
    let (mut path, mut joints) = (Vec::<String>::new(), Vec::<JointElement>::new());
    loop {
        let element = match reader.read_event() {
            Ok(Event::Start(element)) => element,
            Ok(Event::End(_)) => {
                path.pop();
                continue;
            }
            Ok(Event::Eof) => break,
            Ok(_) => continue,
            Err(error) => {
                let before = description.bytes().take(reader.error_position() as usize);
                bail!("line {}: {error}", 1 + before.filter(|byte| *byte == b'\n').count());
            }
        };
        let name = String::from_utf8_lossy(element.name().as_ref()).into_owned();
        urdf.has_xacro |= name.starts_with("xacro:");
        match (&path[..], joints.last_mut()) {
            ([robot], _) if robot == "robot" && name == "link" => {
                urdf.links.extend(attributes(&element)?.remove("name"))
            }
            ([robot], _) if robot == "robot" && name == "joint" => {
                joints.push(JointElement { own: attributes(&element)?, children: HashMap::new() });
            }
            ([robot, joint], Some(open)) if robot == "robot" && joint == "joint" => {
                open.children.entry(name.clone()).or_insert(attributes(&element)?);
            }
            _ => {}
        }
        path.push(name);
    }
    ensure!(path.is_empty(), "it ends within its `{}` element", path[0]);
    for element in joints {
        let name = element.own.get("name").context("a joint has no name")?;
        urdf.joints.push(element.joint(name).with_context(|| format!("its joint `{name}`"))?);
    }
    Ok(())
}

fn attributes(element: &BytesStart) -> Result<Attributes> {
    let mut all = Attributes::new();
    for attribute in element.attributes() {
        let attribute = attribute?;
        all.insert(String::from_utf8_lossy(attribute.key.as_ref()).into(), attribute.unescape_value()?.into());
    }
    Ok(all)
}

impl JointElement {
    fn joint(&self, name: &str) -> Result<Joint> {
        let kind = self.own.get("type").context("it has no type")?;
        let motion = match kind.as_str() {
            "revolute" | "continuous" => self.axis()?.map(|axis| JointType::Rotational { axis }),
            "prismatic" => self.axis()?.map(|axis| JointType::Linear { axis }),
            // No joint state has a floating or a planar joint's position, so it stays at its origin.
            "fixed" | "floating" | "planar" => Some(JointType::Fixed),
            _ => bail!("`{kind}` is no type of joint"),
        };
        let link = |role| self.text(role, "link").map(String::from).with_context(|| format!("it has no {role} link"));
        let [x, y, z] = self.numbers("origin", "xyz")?.unwrap_or_default();
        let [roll, pitch, yaw] = self.numbers("origin", "rpy")?.unwrap_or_default();
        Ok(Joint {
            name: name.into(),
            parent: link("parent")?,
            child: link("child")?,
            origin: Isometry3::from_parts(
                Translation3::new(x, y, z),
                UnitQuaternion::from_euler_angles(roll, pitch, yaw),
            ),
            motion,
            is_continuous: kind == "continuous",
            mimic: self.mimic()?,
        })
    }

    /// It need not have the length 1. `None` if it has no length at all.
    fn axis(&self) -> Result<Option<Unit<Vector3<f64>>>> {
        let axis = Vector3::from(self.numbers("axis", "xyz")?.unwrap_or([1.0, 0.0, 0.0]));
        Ok(Unit::try_new(axis, f64::EPSILON))
    }

    fn mimic(&self) -> Result<Option<Coupling>> {
        let Some(source) = self.text("mimic", "joint") else { return Ok(None) };
        let [multiplier] = self.numbers("mimic", "multiplier")?.unwrap_or([1.0]);
        let [offset] = self.numbers("mimic", "offset")?.unwrap_or([0.0]);
        Ok(Some(Coupling { source: source.into(), multiplier, offset }))
    }

    fn text(&self, child: &str, attribute: &str) -> Option<&str> {
        self.children.get(child)?.get(attribute).map(String::as_str)
    }

    fn numbers<const N: usize>(&self, child: &str, attribute: &str) -> Result<Option<[f64; N]>> {
        let Some(text) = self.text(child, attribute) else { return Ok(None) };
        let number = |word: &str| word.parse().ok().filter(|number: &f64| number.is_finite());
        let numbers: Option<Vec<f64>> = text.split_whitespace().map(number).collect();
        match numbers.map(<[f64; N]>::try_from) {
            Some(Ok(numbers)) => Ok(Some(numbers)),
            _ if text.contains("${") || text.contains("$(") => {
                bail!("`{text}` is xacro's; run xacro on the file first")
            }
            _ => Err(anyhow!("the `{attribute}` of its `{child}` is `{text}`, and takes {N} numbers")),
        }
    }
}
