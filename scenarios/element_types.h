// The --dtype parameter of scenarios that work on every type of element.
#pragma once

#include <fenceline/scenario/scenario.h>

namespace fenceline::scenario {

enum class ElementType { kInt8, kInt16, kInt32, kInt64, kFp16, kBf16, kFp32, kFp64 };

inline Choice<ElementType> element_type_parameter() {
  return {"dtype",
          "Type of the elements",
          ElementType::kInt32,
          {"int8", "int16", "int32", "int64", "fp16", "bf16", "fp32", "fp64"}};
}

// Calls back with a value of the type.
template <class Body>
void with_element_type(ElementType type, Body body) {
  switch (type) {
    case ElementType::kInt8: return body(int8_t{});
    case ElementType::kInt16: return body(int16_t{});
    case ElementType::kInt32: return body(int32_t{});
    case ElementType::kInt64: return body(int64_t{});
    case ElementType::kFp16: return body(Half{});
    case ElementType::kBf16: return body(Bfloat16{});
    case ElementType::kFp32: return body(float{});
    case ElementType::kFp64: return body(double{});
  }
}

}  // namespace fenceline::scenario
