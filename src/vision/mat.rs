//! Between frames and OpenCV's matrices.

use anyhow::{Context, Result};
use opencv::{
    boxed_ref::BoxedRef,
    core::{Mat, Vec3b},
    prelude::*,
};

use crate::Frame;

pub fn view(frame: &Frame) -> Result<BoxedRef<'_, Mat>> {
    Ok(Mat::new_rows_cols_with_bytes::<Vec3b>(frame.height() as i32, frame.width() as i32, frame)?)
}

pub fn to_frame(mat: &Mat) -> Result<Frame> {
    Frame::from_raw(mat.cols() as u32, mat.rows() as u32, mat.data_bytes()?.to_vec()).context("not an RGB matrix")
}
