// The last error, and the names of errors.
#include <cctype>

#include "sim/runtime/hip/call.h"

using fenceline::hip::Call;

namespace {

#define NAMED(error) \
  std::pair { error, #error }
constexpr std::array kNames{NAMED(hipSuccess),
                            NAMED(hipErrorInvalidValue),
                            NAMED(hipErrorOutOfMemory),
                            NAMED(hipErrorNotInitialized),
                            NAMED(hipErrorDeinitialized),
                            NAMED(hipErrorInvalidConfiguration),
                            NAMED(hipErrorInvalidPitchValue),
                            NAMED(hipErrorInvalidSymbol),
                            NAMED(hipErrorInvalidDevicePointer),
                            NAMED(hipErrorInvalidMemcpyDirection),
                            NAMED(hipErrorInsufficientDriver),
                            NAMED(hipErrorMissingConfiguration),
                            NAMED(hipErrorPriorLaunchFailure),
                            NAMED(hipErrorInvalidDeviceFunction),
                            NAMED(hipErrorNoDevice),
                            NAMED(hipErrorInvalidDevice),
                            NAMED(hipErrorInvalidImage),
                            NAMED(hipErrorInvalidContext),
                            NAMED(hipErrorContextAlreadyCurrent),
                            NAMED(hipErrorMapFailed),
                            NAMED(hipErrorUnmapFailed),
                            NAMED(hipErrorArrayIsMapped),
                            NAMED(hipErrorAlreadyMapped),
                            NAMED(hipErrorNoBinaryForGpu),
                            NAMED(hipErrorAlreadyAcquired),
                            NAMED(hipErrorNotMapped),
                            NAMED(hipErrorNotMappedAsArray),
                            NAMED(hipErrorNotMappedAsPointer),
                            NAMED(hipErrorECCNotCorrectable),
                            NAMED(hipErrorUnsupportedLimit),
                            NAMED(hipErrorContextAlreadyInUse),
                            NAMED(hipErrorPeerAccessUnsupported),
                            NAMED(hipErrorInvalidKernelFile),
                            NAMED(hipErrorInvalidGraphicsContext),
                            NAMED(hipErrorInvalidSource),
                            NAMED(hipErrorFileNotFound),
                            NAMED(hipErrorSharedObjectSymbolNotFound),
                            NAMED(hipErrorSharedObjectInitFailed),
                            NAMED(hipErrorOperatingSystem),
                            NAMED(hipErrorInvalidHandle),
                            NAMED(hipErrorIllegalState),
                            NAMED(hipErrorNotFound),
                            NAMED(hipErrorNotReady),
                            NAMED(hipErrorIllegalAddress),
                            NAMED(hipErrorLaunchOutOfResources),
                            NAMED(hipErrorLaunchTimeOut),
                            NAMED(hipErrorSetOnActiveProcess),
                            NAMED(hipErrorContextIsDestroyed),
                            NAMED(hipErrorAssert),
                            NAMED(hipErrorNotSupported),
                            NAMED(hipErrorProfilerDisabled),
                            NAMED(hipErrorProfilerNotInitialized),
                            NAMED(hipErrorProfilerAlreadyStarted),
                            NAMED(hipErrorProfilerAlreadyStopped),
                            NAMED(hipErrorPeerAccessAlreadyEnabled),
                            NAMED(hipErrorPeerAccessNotEnabled),
                            NAMED(hipErrorHostMemoryAlreadyRegistered),
                            NAMED(hipErrorHostMemoryNotRegistered),
                            NAMED(hipErrorLaunchFailure),
                            NAMED(hipErrorCooperativeLaunchTooLarge),
                            NAMED(hipErrorStreamCaptureUnsupported),
                            NAMED(hipErrorStreamCaptureInvalidated),
                            NAMED(hipErrorStreamCaptureMerge),
                            NAMED(hipErrorStreamCaptureUnmatched),
                            NAMED(hipErrorStreamCaptureUnjoined),
                            NAMED(hipErrorStreamCaptureIsolation),
                            NAMED(hipErrorStreamCaptureImplicit),
                            NAMED(hipErrorCapturedEvent),
                            NAMED(hipErrorStreamCaptureWrongThread),
                            NAMED(hipErrorGraphExecUpdateFailure),
                            NAMED(hipErrorUnknown),
                            NAMED(hipErrorRuntimeMemory),
                            NAMED(hipErrorRuntimeOther)};
#undef NAMED

// "hipErrorInvalidValue" becomes "invalid value".
std::string in_words(std::string_view name) {
  std::string words;
  for (const char c : name.substr(std::string_view("hipError").size())) {
    if (std::isupper(c) != 0 && !words.empty()) words += ' ';
    words += static_cast<char>(std::tolower(c));
  }
  return words;
}

bool is_named(hipError_t error) {
  return std::ranges::count(kNames, error, &decltype(kNames)::value_type::first) != 0;
}

hip::Recorded look_at_last_error(const Call& call) {
  const std::optional<size_t> failure = call.thread.last_failure;
  if (failure && *failure < call.runtime.failures.size()) {
    call.runtime.failures[*failure].seen = true;
  }
  return {call.thread.last_error};
}

}  // namespace

FENCELINE_EXPORT const char* hipGetErrorName(hipError_t error) {
  const auto* found = std::ranges::find(kNames, error, &decltype(kNames)::value_type::first);
  return found == kNames.end() ? "hipErrorUnknown" : found->second;
}

FENCELINE_EXPORT const char* hipGetErrorString(hipError_t error) {
  if (error == hipSuccess) return "no error";
  const Call call(__func__, hip::kSilent);
  auto& texts = call.process.state<std::map<hipError_t, std::string>>();
  return texts.try_emplace(error, in_words(hipGetErrorName(error))).first->second.c_str();
}

FENCELINE_EXPORT hipError_t hipDrvGetErrorName(hipError_t error, const char** name) {
  Call call(__func__, hip::kSilent);
  call.require(is_named(error), "the error is unknown");
  return call.give(name, hipGetErrorName(error));
}

FENCELINE_EXPORT hipError_t hipDrvGetErrorString(hipError_t error, const char** text) {
  Call call(__func__, hip::kSilent);
  call.require(is_named(error), "the error is unknown");
  return call.give(text, hipGetErrorString(error));
}

FENCELINE_EXPORT hipError_t hipPeekAtLastError() {
  return look_at_last_error(Call(__func__, hip::kSilent));
}

FENCELINE_EXPORT hipError_t hipGetLastError() {
  const Call call(__func__, hip::kSilent);
  look_at_last_error(call);
  return std::exchange(call.thread.last_error, hipSuccess);
}

FENCELINE_EXPORT hipError_t hipExtGetLastError() {
  const Call call(__func__, hip::kSilent);
  if (call.is_before(7)) return hipGetLastError();
  if (call.thread.last_result != hipSuccess) look_at_last_error(call);
  return std::exchange(call.thread.last_result, hipSuccess);
}
