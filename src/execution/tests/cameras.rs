//! Where a pixel is, by a camera's calibration and by the frames that lead to it.

use std::{f64::consts::FRAC_PI_2, time::Duration};

use gamma_arm::{
    Joints, Kinematics, Robot, Urdf,
    embodiment::{Camera, Measured},
    primitive::Primitive,
    space::{self, Isometry, Vector},
};
use gamma_execution::cameras::CameraModel;
use gamma_grounding::calibration::is_named_rectified;
use gamma_storage::messages::{CameraInfo, Header, Image, TransformStamped, Transforms};
use gamma_world::{geometry::Pixel, stamp::Stamp};

use crate::{
    kitchen::{self, config},
    urdf::urdf,
};

const NOW: Stamp = Stamp(100_000_000_000);
const START: [f64; 7] = [0.3, 0.0, 0.0, -2.0, 0.0, 2.0, 0.8];

fn robot() -> Robot {
    Robot::parse(&config("robots/panda.yaml")).unwrap()
}

/// As large as the pack's frame, so that a pixel is the same in both.
fn info() -> CameraInfo {
    let frame = kitchen::pack().spec().frame;
    CameraInfo {
        header: Header { stamp: NOW, frame_id: "optical".into() },
        height: frame.height,
        width: frame.width,
        distortion_model: "plumb_bob".into(),
        d: vec![-0.28, 0.07, 0.0, 0.0, 0.0],
        k: [300.0, 0.0, 120.0, 0.0, 300.0, 110.0, 0.0, 0.0, 1.0],
        p: [200.0, 0.0, 100.0, 0.0, 0.0, 250.0, 50.0, 0.0, 0.0, 0.0, 1.0, 0.0],
        ..CameraInfo::default()
    }
}

/// Its front camera sees a wall 2 m away.
fn cameras() -> CameraModel {
    let mut cameras = CameraModel::new(kitchen::pack().spec().frame, &robot()).unwrap();
    let CameraInfo { header, height, width, .. } = info();
    let data = 2000_u16.to_le_bytes().repeat((height * width) as usize);
    cameras.depth =
        Some(Image { header, height, width, encoding: "16UC1".into(), is_bigendian: 0, step: 2 * width, data });
    cameras.handle_info(&Camera::Front, Some(info()));
    cameras.frames.urdf = Some(Urdf::parse(&urdf()).unwrap());
    cameras
}

/// With no age, it is static.
fn publish(cameras: &mut CameraModel, parent: &str, child: &str, pose: Isometry, age: Option<u64>) {
    let stamp = age.map_or(Stamp(0), |seconds| NOW - Duration::from_secs(seconds));
    let header = Header { stamp, frame_id: parent.into() };
    let transform = TransformStamped { header, child_frame_id: child.into(), transform: space::pose(&pose) };
    cameras.frames.handle(Transforms { transforms: vec![transform] }, age.is_none());
}

fn turned(x: f64, y: f64, z: f64) -> Isometry {
    Isometry::new(Vector::new(x, y, z), Vector::z() * FRAC_PI_2)
}

fn place(cameras: &CameraModel) -> Result<Vector, String> {
    let pose = cameras.pose(&Camera::Front, &Joints::from_row_slice(&START), NOW);
    pose.map(|pose| pose.translation.vector).map_err(|error| error.to_string())
}

fn assert_near(found: Vector, expected: [f64; 3]) {
    assert!((found - Vector::from(expected)).norm() < 1e-6, "{found}");
}

fn locate(cameras: &CameraModel, row: i32, col: i32) -> Result<Vector, String> {
    let joints = Joints::from_row_slice(&START);
    let measured =
        Measured { reported_joints: joints.clone(), joints, width: 0.0, closure: 1.0, hand: Isometry::identity() };
    let effect = cameras.effect(&Primitive::Locate(Pixel { row, col }), &measured, NOW);
    effect.map(|effect| space::vector(effect.point)).map_err(|fault| fault.to_string())
}

#[test]
fn a_fixed_camera_is_placed_through_a_frame_that_it_shares_with_the_arm() {
    let mut cameras = cameras();
    publish(&mut cameras, "world", "link0", turned(1.0, 0.0, 0.0), None);
    publish(&mut cameras, "/world", "/camera_link", turned(1.0, 2.0, 0.5), Some(1));
    publish(&mut cameras, "camera_link", "optical", turned(0.1, 0.0, 0.0), None);
    // What lies above the shared frame does not matter.
    publish(&mut cameras, "map", "world", turned(9.0, 9.0, 9.0), Some(60));
    assert_near(place(&cameras).unwrap(), [2.1, 0.0, 0.5]);
}

#[test]
fn a_calibration_may_hang_the_arm_from_the_camera() {
    let mut cameras = cameras();
    publish(&mut cameras, "optical", "link0", turned(1.0, 0.0, 0.5), None);
    assert_near(place(&cameras).unwrap(), [0.0, 1.0, -0.5]);
}

#[test]
fn a_camera_on_the_hand_goes_by_the_measured_joints_and_not_by_their_older_transforms() {
    let mut cameras = cameras();
    publish(&mut cameras, "panda_hand", "optical", turned(0.0, 0.0, 0.1034), None);
    publish(&mut cameras, "link0", "link1", turned(5.0, 5.0, 5.0), Some(0));
    let hand = Kinematics::new(&urdf(), &robot().hand).unwrap().hand(&Joints::from_row_slice(&START));
    assert_near(place(&cameras).unwrap(), hand.translation.vector.into());
}

#[test]
fn a_pose_that_is_missing_stale_circular_or_no_number_is_refused_by_name() {
    let (good, nan) = (turned(1.0, 0.0, 0.0), turned(f64::NAN, 0.0, 0.0));
    for (parent, pose, age, cause) in [
        ("camera_link", good, None, "leads from `link0` to `optical`"),
        ("link0", nan, None, "leads from `link0` to `optical`"),
        ("link0", good, Some(3), "the transform to `optical` on /tf is over 2 s old"),
        ("optical", good, None, "form a loop"),
    ] {
        let mut cameras = cameras();
        publish(&mut cameras, parent, "optical", pose, age);
        let why = place(&cameras).unwrap_err();
        assert!(why.contains(cause), "{why}");
    }
}

#[test]
fn a_rectified_picture_goes_by_its_projection_and_has_no_distortion() {
    let mut cameras = cameras();
    publish(&mut cameras, "link0", "optical", Isometry::identity(), None);
    assert_near(locate(&cameras, 110, 120).unwrap(), [0.0, 0.0, 2.0]);
    cameras.rectified = vec![Camera::Front];
    assert_near(locate(&cameras, 150, 200).unwrap(), [1.0, 0.8, 2.0]);

    // The right camera of a pair, 10 cm from the left.
    let mut right = CameraInfo { distortion_model: "equidistant".into(), ..info() };
    right.p[3] = -200.0 * 0.1;
    cameras.handle_info(&Camera::Front, Some(right));
    assert_near(locate(&cameras, 150, 200).unwrap(), [1.1, 0.8, 2.0]);

    cameras.handle_info(&Camera::Front, Some(CameraInfo { p: [0.0; 12], ..info() }));
    assert!(locate(&cameras, 150, 200).unwrap_err().contains("has no `p`"));
}

#[test]
fn a_picture_that_is_cropped_to_a_region_is_refused() {
    let (mut cameras, mut cropped) = (cameras(), info());
    cropped.roi.x_offset = 20;
    cameras.handle_info(&Camera::Front, Some(cropped));
    assert!(place(&cameras).unwrap_err().contains("region of interest"));
}

#[test]
fn a_topics_name_says_whether_it_is_rectified() {
    for topic in ["camera/image_rect_color/compressed", "/d405/color/image_rect_raw", "zed/rgb/color/rect/image"] {
        assert!(is_named_rectified(topic), "{topic}");
    }
    assert!(!is_named_rectified("direct/image_raw"));
}
