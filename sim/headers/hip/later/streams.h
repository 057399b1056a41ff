// What HIP 6 and 7 have added about streams, events and launches.
#pragma once

#define hipStreamLegacy ((hipStream_t)1)
#define hipEventDisableSystemFence 0x20000000
#define hipEventRecordDefault 0x0
#define hipEventRecordExternal 0x1
#define hipEventWaitDefault 0x0
#define hipEventWaitExternal 0x1
#define hipOccupancyDisableCachingOverride 0x1

hipError_t hipStreamGetDevice(hipStream_t stream, hipDevice_t* device);
hipError_t hipStreamGetId(hipStream_t stream, unsigned long long* id);
hipError_t hipEventRecordWithFlags(hipEvent_t event, hipStream_t stream FENCELINE_DEFAULT(0),
                                   unsigned flags FENCELINE_DEFAULT(0));

typedef enum hipStreamBatchMemOpType {
  hipStreamMemOpWaitValue32 = 1,
  hipStreamMemOpWriteValue32,
  hipStreamMemOpFlushRemoteWrites,
  hipStreamMemOpWaitValue64,
  hipStreamMemOpWriteValue64,
  hipStreamMemOpBarrier
} hipStreamBatchMemOpType;

typedef union hipStreamBatchMemOpParams_union {
  hipStreamBatchMemOpType operation;
  struct {
    hipStreamBatchMemOpType operation;
    hipDeviceptr_t address;
    union {
      uint32_t value;
      uint64_t value64;
    };
    unsigned flags;
    hipDeviceptr_t alias;
  } waitValue, writeValue;
  uint64_t pad[6];
} hipStreamBatchMemOpParams;

hipError_t hipStreamBatchMemOp(hipStream_t stream, unsigned count,
                               hipStreamBatchMemOpParams* operations, unsigned flags);

typedef hipKernelNodeAttrID hipLaunchAttributeID;
#define hipLaunchAttributeAccessPolicyWindow hipKernelNodeAttributeAccessPolicyWindow
#define hipLaunchAttributeCooperative hipKernelNodeAttributeCooperative
#define hipLaunchAttributePriority hipKernelNodeAttributePriority

typedef union hipLaunchAttributeValue {
  hipAccessPolicyWindow accessPolicyWindow;
  int cooperative, priority;
  char pad[64];
} hipLaunchAttributeValue, hipKernelNodeAttrValue;

typedef struct hipLaunchAttribute {
  hipLaunchAttributeID id;
  union {
    hipLaunchAttributeValue val, value;
  };
} hipLaunchAttribute;

typedef struct hipLaunchConfig_t {
  dim3 gridDim, blockDim;
  size_t dynamicSmemBytes;
  hipStream_t stream;
  hipLaunchAttribute* attrs;
  unsigned numAttrs;
} hipLaunchConfig_t;

typedef struct HIP_LAUNCH_CONFIG {
  unsigned gridDimX, gridDimY, gridDimZ, blockDimX, blockDimY, blockDimZ, sharedMemBytes;
  hipStream_t hStream;
  hipLaunchAttribute* attrs;
  unsigned numAttrs;
} HIP_LAUNCH_CONFIG;

typedef struct hipFunctionLaunchParams {
  hipFunction_t function;
  unsigned gridDimX, gridDimY, gridDimZ, blockDimX, blockDimY, blockDimZ, sharedMemBytes;
  hipStream_t hStream;
  void** kernelParams;
} hipFunctionLaunchParams;

hipError_t hipLaunchKernelExC(const hipLaunchConfig_t* shape, const void* function,
                              void** arguments);
hipError_t hipDrvLaunchKernelEx(const HIP_LAUNCH_CONFIG* shape, hipFunction_t function,
                                void** arguments, void** extra);
hipError_t hipModuleLaunchCooperativeKernel(hipFunction_t function, unsigned grid_x,
                                            unsigned grid_y, unsigned grid_z, unsigned block_x,
                                            unsigned block_y, unsigned block_z,
                                            unsigned dynamic_lds, hipStream_t stream,
                                            void** arguments);
hipError_t hipModuleLaunchCooperativeKernelMultiDevice(hipFunctionLaunchParams* list,
                                                       unsigned count, unsigned flags);
hipError_t hipGetFuncBySymbol(hipFunction_t* function, const void* address);
