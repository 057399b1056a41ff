; A code object for loader.hip, with what only other compilers emit.
target triple = "amdgcn-amd-amdhsa"

@total = addrspace(1) global double 100.0
@words = addrspace(1) global <2 x i32> zeroinitializer

define amdgpu_kernel void @masked(i8 %times, double %amount) {
  %lane = call i32 @llvm.amdgcn.workitem.id.y()
  %values = insertelement <2 x i32> zeroinitializer, i32 %lane, i32 0
  call void @llvm.masked.store.v2i32.p1(<2 x i32> %values, ptr addrspace(1) @words, i32 4, <2 x i1> <i1 true, i1 false>)
  ret void
}

define amdgpu_kernel void @unknown(i8 %times, double %amount) {
  call void @llvm.vp.store.v2i32.p1(<2 x i32> zeroinitializer, ptr addrspace(1) @words, <2 x i1> <i1 true, i1 true>, i32 2)
  fence syncscope("cluster") release
  %product = call half @llvm.amdgcn.fdot2.f16.f16(<2 x half> zeroinitializer, <2 x half> zeroinitializer, half 0.0)
  store half %product, ptr addrspace(1) @words
  ret void
}
