// tch 0.24 passes `use_gelu` to this function as its `beta`, which drops the bias or gives ReLU for GELU.

#include <ATen/ops/_addmm_activation.h>

#include <exception>
#include <string>

extern "C" const char* gamma_addmm_activation(at::Tensor* result, const at::Tensor* bias, const at::Tensor* left,
                                              const at::Tensor* right, bool use_gelu) {
  thread_local std::string error;
  try {
    *result = at::_addmm_activation(*bias, *left, *right, 1, 1, use_gelu);
    return nullptr;
  } catch (const std::exception& exception) {
    return (error = exception.what()).c_str();
  }
}
