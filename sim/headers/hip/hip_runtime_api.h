// Debian's HIP 5.2 header, with the names that HIP 6 and 7 have added to it.
#pragma once

// An enumeration is closed, so new values go in behind a name that it has.
#define hipMemoryTypeUnified hipMemoryTypeUnified, hipMemoryTypeManaged, hipMemoryTypeUnregistered
#define hipGraphNodeTypeCount                                                    \
  hipGraphNodeTypeMemAlloc, hipGraphNodeTypeMemFree, hipGraphNodeTypeBatchMemOp, \
      hipGraphNodeTypeExtSemaphoreSignal, hipGraphNodeTypeExtSemaphoreWait, hipGraphNodeTypeCount
#define hipDeviceAttributeCudaCompatibleEnd                                                  \
  hipDeviceAttributeVirtualMemoryManagementSupported = 89,                                   \
  hipDeviceAttributeHostRegisterSupported, hipDeviceAttributeMemoryPoolSupportedHandleTypes, \
  hipDeviceAttributeHostNumaId, hipDeviceAttributeDmaBufSupported,                           \
  hipDeviceAttributeGPUDirectRDMAWithHipVMMSupported, hipDeviceAttributeCudaCompatibleEnd
#define hipDeviceAttributeAmdSpecificEnd                                     \
  hipDeviceAttributeWallClockRate = 10017, hipDeviceAttributeNumberOfXccs,   \
  hipDeviceAttributeMaxAvailableVgprsPerThread, hipDeviceAttributePciChipId, \
  hipDeviceAttributeAmdSpecificEnd
#define hipLimitMallocHeapSize hipLimitStackSize = 0, hipLimitRange = 3, hipLimitMallocHeapSize
#define hipMemAllocationTypePinned \
  hipMemAllocationTypeUncached = 0x40000000, hipMemAllocationTypePinned
#define hipMemLocationTypeDevice                                                      \
  hipMemLocationTypeNone = 0, hipMemLocationTypeHost = 2, hipMemLocationTypeHostNuma, \
  hipMemLocationTypeHostNumaCurrent, hipMemLocationTypeDevice
#define hipMemHandleTypeWin32Kmt hipMemHandleTypeFabric = 8, hipMemHandleTypeWin32Kmt
#define hipGraphInstantiateFlagAutoFreeOnLaunch                               \
  hipGraphInstantiateFlagUpload = 2, hipGraphInstantiateFlagDeviceLaunch = 4, \
  hipGraphInstantiateFlagUseNodePriority = 8, hipGraphInstantiateFlagAutoFreeOnLaunch
#define hipKernelNodeAttributeCooperative \
  hipKernelNodeAttributePriority = 8, hipKernelNodeAttributeCooperative
#define hipMemcpyDefault hipMemcpyDeviceToDeviceNoCU = 1024, hipMemcpyDefault

// These structures have other members by now. They are set aside, with the calls that take them.
#define hipDeviceProp_t hipDeviceProp_tR0000
#define hipChooseDevice hipChooseDeviceR0000
#define hipPointerAttribute_t hipPointerAttribute_R0000
#define hipPointerGetAttributes hipPointerGetAttributesR0000
#define hipMemPoolProps hipMemPoolPropsR0000
#define hipMemPoolCreate hipMemPoolCreateR0000
#define hipMemAllocationProp hipMemAllocationPropR0000
#define hipMemCreate hipMemCreateR0000
#define hipMemGetAllocationGranularity hipMemGetAllocationGranularityR0000
#define hipMemGetAllocationPropertiesFromHandle hipMemGetAllocationPropertiesFromHandleR0000
#define hipKernelNodeAttrValue hipKernelNodeAttrValueR0000
#define hipGraphKernelNodeSetAttribute hipGraphKernelNodeSetAttributeR0000
#define hipGraphKernelNodeGetAttribute hipGraphKernelNodeGetAttributeR0000

#include_next <hip/hip_runtime_api.h>

#undef hipMemoryTypeUnified
#undef hipGraphNodeTypeCount
#undef hipDeviceAttributeCudaCompatibleEnd
#undef hipDeviceAttributeAmdSpecificEnd
#undef hipLimitMallocHeapSize
#undef hipMemAllocationTypePinned
#undef hipMemLocationTypeDevice
#undef hipMemHandleTypeWin32Kmt
#undef hipGraphInstantiateFlagAutoFreeOnLaunch
#undef hipKernelNodeAttributeCooperative
#undef hipMemcpyDefault
#undef hipDeviceProp_t
#undef hipChooseDevice
#undef hipPointerAttribute_t
#undef hipPointerGetAttributes
#undef hipMemPoolProps
#undef hipMemPoolCreate
#undef hipMemAllocationProp
#undef hipMemCreate
#undef hipMemGetAllocationGranularity
#undef hipMemGetAllocationPropertiesFromHandle
#undef hipKernelNodeAttrValue
#undef hipGraphKernelNodeSetAttribute
#undef hipGraphKernelNodeGetAttribute

#ifdef __cplusplus
#define FENCELINE_DEFAULT(value) = value
extern "C" {
#else
#define FENCELINE_DEFAULT(value)
#endif

#include "later/devices.h"
#include "later/memory.h"
#include "later/streams.h"
// It uses the three above.
#include "later/graphs.h"

#ifdef __cplusplus
}
#include "later/templates.h"
#endif
#undef FENCELINE_DEFAULT
