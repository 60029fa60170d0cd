//! URDFs as people have them. What urdfdom reads is read, and gives the same hand.

use gamma_arm::{Joints, Kinematics, robot::Hand};

const SLIDE: &str = r#"<?xml version="1.0"?>
<robot name="slide"><link name="base"/><link name="tool"></link>
<joint name="lift" type="prismatic"><parent link="base"/><child link="tool"/><origin xyz="0 0 0.5"/><axis xyz="0 0 1"/>
<limit lower="0" upper="1" effort="10" velocity="1"/></joint></robot>"#;

/// The hand's height with the slide at 0.25, after one edit of the description.
fn height(old: &str, new: &str) -> Result<f64, String> {
    assert!(SLIDE.contains(old));
    let kinematics = Kinematics::new(&SLIDE.replacen(old, new, 1), &Hand { link: "tool".into(), offset: [0.0; 3] });
    Ok(kinematics.map_err(|error| format!("{error:#}"))?.hand(&Joints::from_vec(vec![0.25])).translation.z)
}

/// The end of the description, with a link `world` and a joint whose axis is 0 0 0.
fn with_a_joint(kind: &str, parent: &str, child: &str) -> String {
    let links = format!(r#"<parent link="{parent}"/><child link="{child}"/>"#);
    format!(r#"<link name="world"/><joint name="other" type="{kind}">{links}<axis xyz="0 0 0"/></joint></robot>"#)
}

#[test]
fn what_urdfdom_passes_over_changes_nothing() {
    for (old, new) in [
        ("</robot>", r#"<!-- <xacro:include filename="unused.xacro"/> --></robot>"#),
        ("</robot>", r#"<xacro:property name="unused" value="1"/></robot>"#),
        ("</robot>", r#"<gazebo><sensor:camera name="a & b"/><joint name="lift"/></gazebo></robot>"#),
        (
            "</robot>",
            r#"<ros2_control><joint name="lift"><param name="min">-pi</param></joint></ros2_control></robot>"#,
        ),
        (
            "</link>",
            r#"<visual><geometry><capsule/></geometry><material/></visual><inertial><mass/></inertial></link>"#,
        ),
        ("</robot>", &with_a_joint("floating", "world", "base")),
        ("</robot>", &with_a_joint("planar", "world", "base")),
        ("</robot>", &with_a_joint("continuous", "base", "world")),
        ("<?xml", "\u{feff}\n  <?xml"),
        ("<axis", r#"<origin xyz="9 9 9"/><axis"#),
        ("0 0 0.5", " 0  +0.  5e-1 "),
        ("0 0 1", "0 0 2"),
        (r#"lower="0" upper="1" effort="10""#, r#"upper="1" lower="1" effort="-1""#),
    ] {
        assert_eq!(height(old, new), Ok(0.75), "{new}");
    }
}

#[test]
fn what_gives_no_hand_is_refused_by_name() {
    for (old, new, cause) in [
        ("0 0 0.5", "0 0 ${height}", "run xacro"),
        (r#"<link name="tool"></link>"#, r#"<xacro:tool name="tool"/>"#, "run xacro"),
        ("0 0 0.5", "0 0 0,5", "the `xyz` of its `origin` is `0 0 0,5`"),
        ("0 0 0.5", "0 0 nan", "takes 3 numbers"),
        ("0 0 1", "0 0 0", "its axis is 0 0 0"),
        (r#"link="base""#, r#"link="bass""#, "names `bass`, which is none of its links"),
        ("</joint>", "</link>", "line 4"),
        ("</robot>", "", "it ends within its `robot` element"),
    ] {
        let refusal = height(old, new).unwrap_err();
        assert!(refusal.contains(cause), "{refusal}");
    }
}
