#include <hip/hip_runtime.h>

#include <string_view>

extern "C" {
int prebuilt_allocate(int** word);
void prebuilt_launch(int* word);
int prebuilt_texture();
int hsa_queue_destroy(void*);
}

int main(int /*count*/, char** arguments) {
  const std::string_view use = arguments[1];
  int* word = nullptr;
  if (prebuilt_allocate(&word) != 0) return 1;
  if (use == "launch") prebuilt_launch(word);
  if (use == "texture") return prebuilt_texture();
  return use == "hsa" ? hsa_queue_destroy(nullptr) : hipFree(word);
}
