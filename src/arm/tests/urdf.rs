//! A Panda's description.

use std::f64::consts::FRAC_PI_2;

/// From Franka's published Denavit-Hartenberg parameters.
pub fn urdf() -> String {
    let chain = [
        (0.0, 0.333, 0),
        (0.0, 0.0, -1),
        (0.0, 0.316, 1),
        (0.0825, 0.0, 1),
        (-0.0825, 0.384, -1),
        (0.0, 0.0, 1),
        (0.088, 0.0, 1),
    ];
    let joint = |name: &str, kind, parent, child: &str, xyz: String, rpy: String| {
        let links = format!(r#"<parent link="link{parent}"/><child link="{child}"/>"#);
        format!(
            r#"<link name="{child}"/><joint name="{name}" type="{kind}">{links}<origin xyz="{xyz}" rpy="{rpy}"/><axis xyz="0 0 1"/></joint>"#
        )
    };
    let joints = (1..).zip(chain).map(|(n, (a, d, quarters))| {
        let alpha = f64::from(quarters) * FRAC_PI_2;
        let xyz = format!("{a} {} {}", -d * alpha.sin(), d * alpha.cos());
        joint(&format!("panda_joint{n}"), "continuous", n - 1, &format!("link{n}"), xyz, format!("{alpha} 0 0"))
    });
    let flange = joint("flange", "fixed", 7, "panda_hand", "0 0 0.107".into(), format!("0 0 {}", -FRAC_PI_2 / 2.0));
    format!(r#"<robot name="panda"><link name="link0"/>{}{flange}</robot>"#, joints.collect::<String>())
}
