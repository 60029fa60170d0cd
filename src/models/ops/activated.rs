//! A matrix product whose bias and activation cuBLAS applies as it writes the result.

use std::ffi::{CStr, c_char, c_void};

use tch::Tensor;

unsafe extern "C" {
    fn gamma_addmm_activation(
        result: *mut c_void,
        bias: *const c_void,
        left: *const c_void,
        right: *const c_void,
        use_gelu: bool,
    ) -> *const c_char;
}

/// ReLU or GELU of `bias + left @ right`. On a GPU, the GELU is the tanh form.
pub fn activated_product(bias: &Tensor, left: &Tensor, right: &Tensor, use_gelu: bool) -> Tensor {
    let (mut result, [bias, left, right]) = (Tensor::new(), [bias, left, right].map(|it| it.as_ptr().cast()));
    // SAFETY: tch's pointers are `at::Tensor`s. An error is a C string of this thread's.
    let error = unsafe {
        let error = gamma_addmm_activation(result.as_mut_ptr().cast(), bias, left, right, use_gelu);
        error.as_ref().map(|error| CStr::from_ptr(error))
    };
    assert!(error.is_none(), "a matrix product failed: {error:?}");
    result
}
