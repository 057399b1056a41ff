; ModuleID = 'LLVMDialectModule'
source_filename = "LLVMDialectModule"
target datalayout = "e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

@global_smem = external local_unnamed_addr addrspace(3) global [0 x i8], align 16

; Function Attrs: mustprogress nofree norecurse nounwind willreturn
define amdgpu_kernel void @product(ptr addrspace(1) inreg readonly captures(none) %0, ptr addrspace(1) inreg readonly captures(none) %1, ptr addrspace(1) inreg writeonly captures(none) %2, ptr addrspace(1) inreg readnone captures(none) %3, ptr addrspace(1) inreg readnone captures(none) %4) local_unnamed_addr #0 !dbg !4 {
  %6 = tail call i32 @llvm.amdgcn.workitem.id.x(), !dbg !7
  %7 = and i32 %6, 31, !dbg !7
  %8 = and i32 %6, 224, !dbg !7
  %9 = shl nuw nsw i32 %7, 7, !dbg !8
  %10 = and i32 %6, 32, !dbg !9
  %11 = lshr exact i32 %10, 1, !dbg !9
  %12 = or disjoint i32 %9, %11, !dbg !10
  %13 = tail call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %0, i16 0, i64 2147483646, i32 159744), !dbg !11
  %14 = shl nuw nsw i32 %6, 1, !dbg !11
  %15 = and i32 %14, 510, !dbg !11
  %16 = tail call i16 @llvm.amdgcn.raw.ptr.buffer.load.i16(ptr addrspace(8) %13, i32 %15, i32 0, i32 0), !dbg !11
  %17 = or disjoint i32 %15, 512, !dbg !11
  %18 = tail call i16 @llvm.amdgcn.raw.ptr.buffer.load.i16(ptr addrspace(8) %13, i32 %17, i32 0, i32 0), !dbg !11
  %19 = or disjoint i32 %15, 1024, !dbg !11
  %20 = tail call i16 @llvm.amdgcn.raw.ptr.buffer.load.i16(ptr addrspace(8) %13, i32 %19, i32 0, i32 0), !dbg !11
  %21 = or i32 %14, 1536, !dbg !11
  %22 = tail call i16 @llvm.amdgcn.raw.ptr.buffer.load.i16(ptr addrspace(8) %13, i32 %21, i32 0, i32 0), !dbg !11
  %23 = tail call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %1, i16 0, i64 2147483646, i32 159744), !dbg !12
  %24 = shl nuw nsw i32 %8, 3, !dbg !12
  %25 = shl nuw nsw i32 %7, 1, !dbg !12
  %26 = or disjoint i32 %24, %25, !dbg !12
  %27 = tail call i16 @llvm.amdgcn.raw.ptr.buffer.load.i16(ptr addrspace(8) %23, i32 %26, i32 0, i32 0), !dbg !12
  %28 = or disjoint i32 %26, 64, !dbg !12
  %29 = tail call i16 @llvm.amdgcn.raw.ptr.buffer.load.i16(ptr addrspace(8) %23, i32 %28, i32 0, i32 0), !dbg !12
  %30 = or disjoint i32 %26, 128, !dbg !12
  %31 = tail call i16 @llvm.amdgcn.raw.ptr.buffer.load.i16(ptr addrspace(8) %23, i32 %30, i32 0, i32 0), !dbg !12
  %32 = or disjoint i32 %26, 192, !dbg !12
  %33 = tail call i16 @llvm.amdgcn.raw.ptr.buffer.load.i16(ptr addrspace(8) %23, i32 %32, i32 0, i32 0), !dbg !12
  %34 = lshr i32 %6, 3, !dbg !11
  %35 = and i32 %34, 24, !dbg !11
  %36 = xor i32 %15, %35, !dbg !11
  %37 = getelementptr inbounds nuw i8, ptr addrspace(3) @global_smem, i32 %36, !dbg !11
  store i16 %16, ptr addrspace(3) %37, align 2, !dbg !11
  %38 = getelementptr inbounds nuw i8, ptr addrspace(3) %37, i32 1024, !dbg !11
  store i16 %20, ptr addrspace(3) %38, align 2, !dbg !11
  %39 = xor i32 %36, 544, !dbg !11
  %40 = getelementptr inbounds nuw i8, ptr addrspace(3) @global_smem, i32 %39, !dbg !11
  store i16 %18, ptr addrspace(3) %40, align 2, !dbg !11
  %41 = getelementptr inbounds nuw i8, ptr addrspace(3) %40, i32 1024, !dbg !11
  store i16 %22, ptr addrspace(3) %41, align 2, !dbg !11
  tail call void @llvm.amdgcn.s.waitcnt(i32 49279), !dbg !11
  tail call void @llvm.amdgcn.s.barrier(), !dbg !11
  %42 = shl nuw nsw i32 %7, 6, !dbg !11
  %43 = shl nuw nsw i32 %6, 2, !dbg !11
  %44 = and i32 %43, 56, !dbg !11
  %45 = lshr exact i32 %10, 2, !dbg !11
  %46 = xor i32 %44, %45, !dbg !11
  %47 = or disjoint i32 %46, %42, !dbg !11
  %48 = getelementptr inbounds nuw i8, ptr addrspace(3) @global_smem, i32 %47, !dbg !11
  %49 = load <4 x half>, ptr addrspace(3) %48, align 8, !dbg !11
  %50 = xor i32 %47, 16, !dbg !11
  %51 = getelementptr inbounds nuw i8, ptr addrspace(3) @global_smem, i32 %50, !dbg !11
  %52 = load <4 x half>, ptr addrspace(3) %51, align 8, !dbg !11
  %53 = xor i32 %47, 32, !dbg !11
  %54 = getelementptr inbounds nuw i8, ptr addrspace(3) @global_smem, i32 %53, !dbg !11
  %55 = load <4 x half>, ptr addrspace(3) %54, align 8, !dbg !11
  %56 = xor i32 %47, 48, !dbg !11
  %57 = getelementptr inbounds nuw i8, ptr addrspace(3) @global_smem, i32 %56, !dbg !11
  %58 = load <4 x half>, ptr addrspace(3) %57, align 8, !dbg !11
  tail call void @llvm.amdgcn.s.waitcnt(i32 49279), !dbg !12
  tail call void @llvm.amdgcn.s.barrier(), !dbg !12
  %59 = shl nuw nsw i32 %6, 6, !dbg !12
  %60 = and i32 %59, 960, !dbg !12
  %61 = lshr exact i32 %8, 2, !dbg !12
  %62 = and i32 %6, 16, !dbg !12
  %63 = icmp eq i32 %62, 0, !dbg !12
  %64 = select i1 %63, i32 0, i32 1032, !dbg !12
  %65 = xor i32 %44, %61, !dbg !12
  %66 = xor i32 %65, %64, !dbg !12
  %67 = getelementptr inbounds nuw i8, ptr addrspace(3) @global_smem, i32 %60, !dbg !12
  %68 = getelementptr inbounds nuw i8, ptr addrspace(3) %67, i32 %66, !dbg !12
  %69 = insertelement <4 x i16> poison, i16 %27, i64 0, !dbg !12
  %70 = insertelement <4 x i16> %69, i16 %29, i64 1, !dbg !12
  %71 = insertelement <4 x i16> %70, i16 %31, i64 2, !dbg !12
  %72 = insertelement <4 x i16> %71, i16 %33, i64 3, !dbg !12
  store <4 x i16> %72, ptr addrspace(3) %68, align 8, !dbg !12
  tail call void @llvm.amdgcn.s.waitcnt(i32 49279), !dbg !12
  tail call void @llvm.amdgcn.s.barrier(), !dbg !12
  %73 = xor i32 %46, %64, !dbg !12
  %74 = or disjoint i32 %73, %60, !dbg !12
  %75 = getelementptr inbounds nuw i8, ptr addrspace(3) @global_smem, i32 %74, !dbg !12
  %76 = load <4 x half>, ptr addrspace(3) %75, align 8, !dbg !12
  %77 = xor i32 %74, 16, !dbg !12
  %78 = getelementptr inbounds nuw i8, ptr addrspace(3) @global_smem, i32 %77, !dbg !12
  %79 = load <4 x half>, ptr addrspace(3) %78, align 8, !dbg !12
  %80 = xor i32 %74, 32, !dbg !12
  %81 = getelementptr inbounds nuw i8, ptr addrspace(3) @global_smem, i32 %80, !dbg !12
  %82 = load <4 x half>, ptr addrspace(3) %81, align 8, !dbg !12
  %83 = xor i32 %74, 48, !dbg !12
  %84 = getelementptr inbounds nuw i8, ptr addrspace(3) @global_smem, i32 %83, !dbg !12
  %85 = load <4 x half>, ptr addrspace(3) %84, align 8, !dbg !12
  %86 = tail call <16 x float> @llvm.amdgcn.mfma.f32.32x32x8f16(<4 x half> %76, <4 x half> %49, <16 x float> zeroinitializer, i32 0, i32 0, i32 0), !dbg !13
  %87 = tail call <16 x float> @llvm.amdgcn.mfma.f32.32x32x8f16(<4 x half> %79, <4 x half> %52, <16 x float> %86, i32 0, i32 0, i32 0), !dbg !13
  %88 = tail call <16 x float> @llvm.amdgcn.mfma.f32.32x32x8f16(<4 x half> %82, <4 x half> %55, <16 x float> %87, i32 0, i32 0, i32 0), !dbg !13
  %89 = tail call <16 x float> @llvm.amdgcn.mfma.f32.32x32x8f16(<4 x half> %85, <4 x half> %58, <16 x float> %88, i32 0, i32 0, i32 0), !dbg !13
  %90 = tail call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %2, i16 0, i64 2147483646, i32 159744), !dbg !14
  %91 = and i32 %6, 192, !dbg !14
  %92 = icmp eq i32 %91, 0, !dbg !14
  %.extract = extractelement <16 x float> %89, i64 0, !dbg !14
  %93 = select i1 %92, i32 %12, i32 -2147483648, !dbg !14
  tail call void @llvm.amdgcn.raw.ptr.buffer.store.f32(float %.extract, ptr addrspace(8) %90, i32 %93, i32 0, i32 0), !dbg !14
  %.extract1 = extractelement <16 x float> %89, i64 1, !dbg !14
  %94 = or disjoint i32 %12, 4, !dbg !14
  %95 = select i1 %92, i32 %94, i32 -2147483648, !dbg !14
  tail call void @llvm.amdgcn.raw.ptr.buffer.store.f32(float %.extract1, ptr addrspace(8) %90, i32 %95, i32 0, i32 0), !dbg !14
  %.extract2 = extractelement <16 x float> %89, i64 2, !dbg !14
  %96 = or disjoint i32 %12, 8, !dbg !14
  %97 = select i1 %92, i32 %96, i32 -2147483648, !dbg !14
  tail call void @llvm.amdgcn.raw.ptr.buffer.store.f32(float %.extract2, ptr addrspace(8) %90, i32 %97, i32 0, i32 0), !dbg !14
  %.extract3 = extractelement <16 x float> %89, i64 3, !dbg !14
  %98 = or disjoint i32 %12, 12, !dbg !14
  %99 = select i1 %92, i32 %98, i32 -2147483648, !dbg !14
  tail call void @llvm.amdgcn.raw.ptr.buffer.store.f32(float %.extract3, ptr addrspace(8) %90, i32 %99, i32 0, i32 0), !dbg !14
  %.extract4 = extractelement <16 x float> %89, i64 4, !dbg !14
  %100 = or disjoint i32 %12, 32, !dbg !14
  %101 = select i1 %92, i32 %100, i32 -2147483648, !dbg !14
  tail call void @llvm.amdgcn.raw.ptr.buffer.store.f32(float %.extract4, ptr addrspace(8) %90, i32 %101, i32 0, i32 0), !dbg !14
  %.extract5 = extractelement <16 x float> %89, i64 5, !dbg !14
  %102 = or disjoint i32 %12, 36, !dbg !14
  %103 = select i1 %92, i32 %102, i32 -2147483648, !dbg !14
  tail call void @llvm.amdgcn.raw.ptr.buffer.store.f32(float %.extract5, ptr addrspace(8) %90, i32 %103, i32 0, i32 0), !dbg !14
  %.extract6 = extractelement <16 x float> %89, i64 6, !dbg !14
  %104 = or disjoint i32 %12, 40, !dbg !14
  %105 = select i1 %92, i32 %104, i32 -2147483648, !dbg !14
  tail call void @llvm.amdgcn.raw.ptr.buffer.store.f32(float %.extract6, ptr addrspace(8) %90, i32 %105, i32 0, i32 0), !dbg !14
  %.extract7 = extractelement <16 x float> %89, i64 7, !dbg !14
  %106 = or disjoint i32 %12, 44, !dbg !14
  %107 = select i1 %92, i32 %106, i32 -2147483648, !dbg !14
  tail call void @llvm.amdgcn.raw.ptr.buffer.store.f32(float %.extract7, ptr addrspace(8) %90, i32 %107, i32 0, i32 0), !dbg !14
  %.extract8 = extractelement <16 x float> %89, i64 8, !dbg !14
  %108 = or disjoint i32 %12, 64, !dbg !14
  %109 = select i1 %92, i32 %108, i32 -2147483648, !dbg !14
  tail call void @llvm.amdgcn.raw.ptr.buffer.store.f32(float %.extract8, ptr addrspace(8) %90, i32 %109, i32 0, i32 0), !dbg !14
  %.extract9 = extractelement <16 x float> %89, i64 9, !dbg !14
  %110 = or disjoint i32 %12, 68, !dbg !14
  %111 = select i1 %92, i32 %110, i32 -2147483648, !dbg !14
  tail call void @llvm.amdgcn.raw.ptr.buffer.store.f32(float %.extract9, ptr addrspace(8) %90, i32 %111, i32 0, i32 0), !dbg !14
  %.extract10 = extractelement <16 x float> %89, i64 10, !dbg !14
  %112 = or disjoint i32 %12, 72, !dbg !14
  %113 = select i1 %92, i32 %112, i32 -2147483648, !dbg !14
  tail call void @llvm.amdgcn.raw.ptr.buffer.store.f32(float %.extract10, ptr addrspace(8) %90, i32 %113, i32 0, i32 0), !dbg !14
  %.extract11 = extractelement <16 x float> %89, i64 11, !dbg !14
  %114 = or disjoint i32 %12, 76, !dbg !14
  %115 = select i1 %92, i32 %114, i32 -2147483648, !dbg !14
  tail call void @llvm.amdgcn.raw.ptr.buffer.store.f32(float %.extract11, ptr addrspace(8) %90, i32 %115, i32 0, i32 0), !dbg !14
  %.extract12 = extractelement <16 x float> %89, i64 12, !dbg !14
  %116 = or disjoint i32 %12, 96, !dbg !14
  %117 = select i1 %92, i32 %116, i32 -2147483648, !dbg !14
  tail call void @llvm.amdgcn.raw.ptr.buffer.store.f32(float %.extract12, ptr addrspace(8) %90, i32 %117, i32 0, i32 0), !dbg !14
  %.extract13 = extractelement <16 x float> %89, i64 13, !dbg !14
  %118 = or disjoint i32 %12, 100, !dbg !14
  %119 = select i1 %92, i32 %118, i32 -2147483648, !dbg !14
  tail call void @llvm.amdgcn.raw.ptr.buffer.store.f32(float %.extract13, ptr addrspace(8) %90, i32 %119, i32 0, i32 0), !dbg !14
  %.extract14 = extractelement <16 x float> %89, i64 14, !dbg !14
  %120 = or disjoint i32 %12, 104, !dbg !14
  %121 = select i1 %92, i32 %120, i32 -2147483648, !dbg !14
  tail call void @llvm.amdgcn.raw.ptr.buffer.store.f32(float %.extract14, ptr addrspace(8) %90, i32 %121, i32 0, i32 0), !dbg !14
  %.extract15 = extractelement <16 x float> %89, i64 15, !dbg !14
  %122 = or disjoint i32 %12, 108, !dbg !14
  %123 = select i1 %92, i32 %122, i32 -2147483648, !dbg !14
  tail call void @llvm.amdgcn.raw.ptr.buffer.store.f32(float %.extract15, ptr addrspace(8) %90, i32 %123, i32 0, i32 0), !dbg !14
  ret void, !dbg !15
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #1

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) readnone, i16, i64, i32) #1

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: read)
declare i16 @llvm.amdgcn.raw.ptr.buffer.load.i16(ptr addrspace(8) readonly captures(none), i32, i32, i32 immarg) #2

; Function Attrs: mustprogress nocallback nofree nounwind willreturn
declare void @llvm.amdgcn.s.waitcnt(i32 immarg) #3

; Function Attrs: convergent mustprogress nocallback nofree nounwind willreturn
declare void @llvm.amdgcn.s.barrier() #4

; Function Attrs: convergent mustprogress nocallback nofree nosync nounwind willreturn memory(none)
declare <16 x float> @llvm.amdgcn.mfma.f32.32x32x8f16(<4 x half>, <4 x half>, <16 x float>, i32 immarg, i32 immarg, i32 immarg) #5

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: write)
declare void @llvm.amdgcn.raw.ptr.buffer.store.f32(float, ptr addrspace(8) writeonly captures(none), i32, i32, i32 immarg) #6

attributes #0 = { mustprogress nofree norecurse nounwind willreturn "amdgpu-agpr-alloc"="0" "amdgpu-flat-work-group-size"="1,256" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-implicitarg-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-y" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "amdgpu-waves-per-eu"="0, 0" "denormal-fp-math-f32"="ieee" "uniform-work-group-size"="true" }
attributes #1 = { mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #2 = { mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: read) }
attributes #3 = { mustprogress nocallback nofree nounwind willreturn }
attributes #4 = { convergent mustprogress nocallback nofree nounwind willreturn }
attributes #5 = { convergent mustprogress nocallback nofree nosync nounwind willreturn memory(none) }
attributes #6 = { mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: write) }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !3}

!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, producer: "triton", isOptimized: true, runtimeVersion: 0, emissionKind: LineTablesOnly)
!1 = !DIFile(filename: "product.py", directory: ".")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !{i32 1, !"amdhsa_code_object_version", i32 500}
!4 = distinct !DISubprogram(name: "product", linkageName: "product", scope: !1, file: !1, line: 11, type: !5, scopeLine: 11, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0)
!5 = !DISubroutineType(cc: DW_CC_normal, types: !6)
!6 = !{}
!7 = !DILocation(line: 13, column: 19, scope: !4)
!8 = !DILocation(line: 13, column: 30, scope: !4)
!9 = !DILocation(line: 13, column: 41, scope: !4)
!10 = !DILocation(line: 13, column: 35, scope: !4)
!11 = !DILocation(line: 14, column: 40, scope: !4)
!12 = !DILocation(line: 14, column: 61, scope: !4)
!13 = !DILocation(line: 14, column: 53, scope: !4)
!14 = !DILocation(line: 14, column: 25, scope: !4)
!15 = !DILocation(line: 14, column: 4, scope: !4)
