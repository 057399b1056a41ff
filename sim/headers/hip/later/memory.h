// What HIP 6 and 7 have added about memory.
#pragma once

#define hipDeviceMallocUncached 0x3
#define hipDeviceMallocContiguous 0x4
#define hipHostAllocDefault 0x0
#define hipHostAllocPortable 0x1
#define hipHostAllocMapped 0x2
#define hipHostAllocWriteCombined 0x4
#define hipHostAllocUncached 0x10000000
#define hipHostMallocUncached 0x10000000
#define hipHostRegisterReadOnly 0x8
#define hipExtHostRegisterUncached 0x80000000
#define hipExternalMemoryDedicated 0x1

typedef struct hipPointerAttribute_t {
  union {
    enum hipMemoryType type, memoryType;
  };
  int device;
  void *devicePointer, *hostPointer;
  int isManaged;
  unsigned allocationFlags;
} hipPointerAttribute_t;

hipError_t hipPointerGetAttributes(hipPointerAttribute_t* attributes, const void* pointer);
hipError_t hipPointerSetAttribute(const void* value, hipPointer_attribute attribute,
                                  hipDeviceptr_t pointer);

typedef struct hipMemPoolProps {
  hipMemAllocationType allocType;
  hipMemAllocationHandleType handleTypes;
  hipMemLocation location;
  void* win32SecurityAttributes;
  size_t maxSize;
  unsigned char reserved[56];
} hipMemPoolProps;

hipError_t hipMemPoolCreate(hipMemPool_t* pool, const hipMemPoolProps* properties);

typedef struct hipMemAllocationProp {
  hipMemAllocationType type;
  union {
    hipMemAllocationHandleType requestedHandleType, requestedHandleTypes;
  };
  hipMemLocation location;
  void* win32HandleMetaData;
  struct {
    unsigned char compressionType, gpuDirectRDMACapable;
    unsigned short usage;
  } allocFlags;
} hipMemAllocationProp;

hipError_t hipMemCreate(hipMemGenericAllocationHandle_t* handle, size_t size,
                        const hipMemAllocationProp* properties, unsigned long long flags);
hipError_t hipMemGetAllocationGranularity(size_t* granularity,
                                          const hipMemAllocationProp* properties,
                                          hipMemAllocationGranularity_flags option);
hipError_t hipMemGetAllocationPropertiesFromHandle(hipMemAllocationProp* properties,
                                                   hipMemGenericAllocationHandle_t handle);

typedef enum hipMemRangeHandleType {
  hipMemRangeHandleTypeDmaBufFd = 1,
  hipMemRangeHandleTypeMax = 0x7fffffff
} hipMemRangeHandleType;
typedef enum hipMemRangeFlags { hipMemRangeFlagDmaBufMappingTypePcie = 1 } hipMemRangeFlags;

hipError_t hipMemGetHandleForAddressRange(void* handle, hipDeviceptr_t pointer, size_t size,
                                          hipMemRangeHandleType type, unsigned long long flags);

typedef enum hipMemcpySrcAccessOrder {
  hipMemcpySrcAccessOrderInvalid,
  hipMemcpySrcAccessOrderStream,
  hipMemcpySrcAccessOrderDuringApiCall,
  hipMemcpySrcAccessOrderAny,
  hipMemcpySrcAccessOrderMax = 0x7fffffff
} hipMemcpySrcAccessOrder;
typedef enum hipMemcpyFlags {
  hipMemcpyFlagDefault,
  hipMemcpyFlagPreferOverlapWithCompute
} hipMemcpyFlags;

typedef struct hipMemcpyAttributes {
  hipMemcpySrcAccessOrder srcAccessOrder;
  hipMemLocation srcLocHint, dstLocHint;
  unsigned flags;
} hipMemcpyAttributes;

hipError_t hipMemcpyBatchAsync(void** to, void** from, size_t* sizes, size_t count,
                               hipMemcpyAttributes* attributes, size_t* first_copies,
                               size_t attribute_count, size_t* failed,
                               hipStream_t stream FENCELINE_DEFAULT(0));
