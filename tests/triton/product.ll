; ModuleID = 'LLVMDialectModule'
source_filename = "LLVMDialectModule"
target datalayout = "e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

@global_smem = external local_unnamed_addr addrspace(3) global [0 x i8], align 16

; Function Attrs: mustprogress nofree norecurse nounwind willreturn
define amdgpu_kernel void @product(ptr addrspace(1) inreg readonly captures(none) %0, ptr addrspace(1) inreg readonly captures(none) %1, ptr addrspace(1) inreg writeonly captures(none) %2, ptr addrspace(1) inreg readnone captures(none) %3, ptr addrspace(1) inreg readnone captures(none) %4) local_unnamed_addr #0 !dbg !4 {
  %6 = tail call i32 @llvm.amdgcn.workitem.id.x(), !dbg !7
  %7 = and i32 %6, 31, !dbg !7
  %8 = and i32 %6, 224, !dbg !8
  %9 = shl nuw nsw i32 %7, 7, !dbg !9
  %10 = and i32 %6, 32, !dbg !10
  %11 = lshr exact i32 %10, 1, !dbg !10
  %12 = or disjoint i32 %9, %11, !dbg !11
  %13 = tail call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %0, i16 0, i64 2147483646, i32 159744), !dbg !12
  %14 = shl nuw nsw i32 %6, 1, !dbg !12
  %15 = and i32 %14, 510, !dbg !12
  %16 = tail call i16 @llvm.amdgcn.raw.ptr.buffer.load.i16(ptr addrspace(8) %13, i32 %15, i32 0, i32 0), !dbg !12
  %17 = or disjoint i32 %15, 512, !dbg !12
  %18 = tail call i16 @llvm.amdgcn.raw.ptr.buffer.load.i16(ptr addrspace(8) %13, i32 %17, i32 0, i32 0), !dbg !12
  %19 = or disjoint i32 %15, 1024, !dbg !12
  %20 = tail call i16 @llvm.amdgcn.raw.ptr.buffer.load.i16(ptr addrspace(8) %13, i32 %19, i32 0, i32 0), !dbg !12
  %21 = or i32 %14, 1536, !dbg !12
  %22 = tail call i16 @llvm.amdgcn.raw.ptr.buffer.load.i16(ptr addrspace(8) %13, i32 %21, i32 0, i32 0), !dbg !12
  %23 = tail call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %1, i16 0, i64 2147483646, i32 159744), !dbg !13
  %24 = shl nuw nsw i32 %8, 3, !dbg !13
  %25 = shl nuw nsw i32 %7, 1, !dbg !13
  %26 = or disjoint i32 %24, %25, !dbg !13
  %27 = tail call i16 @llvm.amdgcn.raw.ptr.buffer.load.i16(ptr addrspace(8) %23, i32 %26, i32 0, i32 0), !dbg !13
  %28 = or disjoint i32 %26, 64, !dbg !13
  %29 = tail call i16 @llvm.amdgcn.raw.ptr.buffer.load.i16(ptr addrspace(8) %23, i32 %28, i32 0, i32 0), !dbg !13
  %30 = or disjoint i32 %26, 128, !dbg !13
  %31 = tail call i16 @llvm.amdgcn.raw.ptr.buffer.load.i16(ptr addrspace(8) %23, i32 %30, i32 0, i32 0), !dbg !13
  %32 = or disjoint i32 %26, 192, !dbg !13
  %33 = tail call i16 @llvm.amdgcn.raw.ptr.buffer.load.i16(ptr addrspace(8) %23, i32 %32, i32 0, i32 0), !dbg !13
  %34 = lshr i32 %6, 3, !dbg !12
  %35 = and i32 %34, 24, !dbg !12
  %36 = xor i32 %15, %35, !dbg !12
  %37 = getelementptr inbounds nuw i8, ptr addrspace(3) @global_smem, i32 %36, !dbg !12
  store i16 %16, ptr addrspace(3) %37, align 2, !dbg !12
  %38 = getelementptr inbounds nuw i8, ptr addrspace(3) %37, i32 1024, !dbg !12
  store i16 %20, ptr addrspace(3) %38, align 2, !dbg !12
  %39 = xor i32 %36, 544, !dbg !12
  %40 = getelementptr inbounds nuw i8, ptr addrspace(3) @global_smem, i32 %39, !dbg !12
  store i16 %18, ptr addrspace(3) %40, align 2, !dbg !12
  %41 = getelementptr inbounds nuw i8, ptr addrspace(3) %40, i32 1024, !dbg !12
  store i16 %22, ptr addrspace(3) %41, align 2, !dbg !12
  tail call void @llvm.amdgcn.s.waitcnt(i32 49279), !dbg !12
  tail call void @llvm.amdgcn.s.barrier(), !dbg !12
  %42 = shl nuw nsw i32 %7, 6, !dbg !12
  %43 = shl nuw nsw i32 %6, 2, !dbg !12
  %44 = and i32 %43, 56, !dbg !12
  %45 = lshr exact i32 %10, 2, !dbg !12
  %46 = xor i32 %44, %45, !dbg !12
  %47 = or disjoint i32 %46, %42, !dbg !12
  %48 = getelementptr inbounds nuw i8, ptr addrspace(3) @global_smem, i32 %47, !dbg !12
  %49 = load <4 x half>, ptr addrspace(3) %48, align 8, !dbg !12
  %50 = xor i32 %47, 16, !dbg !12
  %51 = getelementptr inbounds nuw i8, ptr addrspace(3) @global_smem, i32 %50, !dbg !12
  %52 = load <4 x half>, ptr addrspace(3) %51, align 8, !dbg !12
  %53 = xor i32 %47, 32, !dbg !12
  %54 = getelementptr inbounds nuw i8, ptr addrspace(3) @global_smem, i32 %53, !dbg !12
  %55 = load <4 x half>, ptr addrspace(3) %54, align 8, !dbg !12
  %56 = xor i32 %47, 48, !dbg !12
  %57 = getelementptr inbounds nuw i8, ptr addrspace(3) @global_smem, i32 %56, !dbg !12
  %58 = load <4 x half>, ptr addrspace(3) %57, align 8, !dbg !12
  tail call void @llvm.amdgcn.s.waitcnt(i32 49279), !dbg !13
  tail call void @llvm.amdgcn.s.barrier(), !dbg !13
  %59 = shl nuw nsw i32 %6, 6, !dbg !13
  %60 = and i32 %59, 960, !dbg !13
  %61 = lshr exact i32 %8, 2, !dbg !13
  %62 = and i32 %6, 16, !dbg !13
  %63 = icmp eq i32 %62, 0, !dbg !13
  %64 = select i1 %63, i32 0, i32 1032, !dbg !13
  %65 = xor i32 %44, %61, !dbg !13
  %66 = xor i32 %65, %64, !dbg !13
  %67 = getelementptr inbounds nuw i8, ptr addrspace(3) @global_smem, i32 %60, !dbg !13
  %68 = getelementptr inbounds nuw i8, ptr addrspace(3) %67, i32 %66, !dbg !13
  %69 = insertelement <4 x i16> poison, i16 %27, i64 0, !dbg !13
  %70 = insertelement <4 x i16> %69, i16 %29, i64 1, !dbg !13
  %71 = insertelement <4 x i16> %70, i16 %31, i64 2, !dbg !13
  %72 = insertelement <4 x i16> %71, i16 %33, i64 3, !dbg !13
  store <4 x i16> %72, ptr addrspace(3) %68, align 8, !dbg !13
  tail call void @llvm.amdgcn.s.waitcnt(i32 49279), !dbg !13
  tail call void @llvm.amdgcn.s.barrier(), !dbg !13
  %73 = xor i32 %46, %64, !dbg !13
  %74 = or disjoint i32 %73, %60, !dbg !13
  %75 = getelementptr inbounds nuw i8, ptr addrspace(3) @global_smem, i32 %74, !dbg !13
  %76 = load <4 x half>, ptr addrspace(3) %75, align 8, !dbg !13
  %77 = xor i32 %74, 16, !dbg !13
  %78 = getelementptr inbounds nuw i8, ptr addrspace(3) @global_smem, i32 %77, !dbg !13
  %79 = load <4 x half>, ptr addrspace(3) %78, align 8, !dbg !13
  %80 = xor i32 %74, 32, !dbg !13
  %81 = getelementptr inbounds nuw i8, ptr addrspace(3) @global_smem, i32 %80, !dbg !13
  %82 = load <4 x half>, ptr addrspace(3) %81, align 8, !dbg !13
  %83 = xor i32 %74, 48, !dbg !13
  %84 = getelementptr inbounds nuw i8, ptr addrspace(3) @global_smem, i32 %83, !dbg !13
  %85 = load <4 x half>, ptr addrspace(3) %84, align 8, !dbg !13
  %86 = tail call <16 x float> @llvm.amdgcn.mfma.f32.32x32x8f16(<4 x half> %76, <4 x half> %49, <16 x float> zeroinitializer, i32 0, i32 0, i32 0), !dbg !14
  %87 = tail call <16 x float> @llvm.amdgcn.mfma.f32.32x32x8f16(<4 x half> %79, <4 x half> %52, <16 x float> %86, i32 0, i32 0, i32 0), !dbg !14
  %88 = tail call <16 x float> @llvm.amdgcn.mfma.f32.32x32x8f16(<4 x half> %82, <4 x half> %55, <16 x float> %87, i32 0, i32 0, i32 0), !dbg !14
  %89 = tail call <16 x float> @llvm.amdgcn.mfma.f32.32x32x8f16(<4 x half> %85, <4 x half> %58, <16 x float> %88, i32 0, i32 0, i32 0), !dbg !14
  %90 = tail call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %2, i16 0, i64 2147483646, i32 159744), !dbg !15
  %91 = and i32 %6, 192, !dbg !15
  %92 = icmp eq i32 %91, 0, !dbg !15
  %.extract = extractelement <16 x float> %89, i64 0, !dbg !15
  %93 = select i1 %92, i32 %12, i32 -2147483648, !dbg !15
  tail call void @llvm.amdgcn.raw.ptr.buffer.store.f32(float %.extract, ptr addrspace(8) %90, i32 %93, i32 0, i32 0), !dbg !15
  %.extract1 = extractelement <16 x float> %89, i64 1, !dbg !15
  %94 = or disjoint i32 %12, 4, !dbg !15
  %95 = select i1 %92, i32 %94, i32 -2147483648, !dbg !15
  tail call void @llvm.amdgcn.raw.ptr.buffer.store.f32(float %.extract1, ptr addrspace(8) %90, i32 %95, i32 0, i32 0), !dbg !15
  %.extract2 = extractelement <16 x float> %89, i64 2, !dbg !15
  %96 = or disjoint i32 %12, 8, !dbg !15
  %97 = select i1 %92, i32 %96, i32 -2147483648, !dbg !15
  tail call void @llvm.amdgcn.raw.ptr.buffer.store.f32(float %.extract2, ptr addrspace(8) %90, i32 %97, i32 0, i32 0), !dbg !15
  %.extract3 = extractelement <16 x float> %89, i64 3, !dbg !15
  %98 = or disjoint i32 %12, 12, !dbg !15
  %99 = select i1 %92, i32 %98, i32 -2147483648, !dbg !15
  tail call void @llvm.amdgcn.raw.ptr.buffer.store.f32(float %.extract3, ptr addrspace(8) %90, i32 %99, i32 0, i32 0), !dbg !15
  %.extract4 = extractelement <16 x float> %89, i64 4, !dbg !15
  %100 = or disjoint i32 %12, 32, !dbg !15
  %101 = select i1 %92, i32 %100, i32 -2147483648, !dbg !15
  tail call void @llvm.amdgcn.raw.ptr.buffer.store.f32(float %.extract4, ptr addrspace(8) %90, i32 %101, i32 0, i32 0), !dbg !15
  %.extract5 = extractelement <16 x float> %89, i64 5, !dbg !15
  %102 = or disjoint i32 %12, 36, !dbg !15
  %103 = select i1 %92, i32 %102, i32 -2147483648, !dbg !15
  tail call void @llvm.amdgcn.raw.ptr.buffer.store.f32(float %.extract5, ptr addrspace(8) %90, i32 %103, i32 0, i32 0), !dbg !15
  %.extract6 = extractelement <16 x float> %89, i64 6, !dbg !15
  %104 = or disjoint i32 %12, 40, !dbg !15
  %105 = select i1 %92, i32 %104, i32 -2147483648, !dbg !15
  tail call void @llvm.amdgcn.raw.ptr.buffer.store.f32(float %.extract6, ptr addrspace(8) %90, i32 %105, i32 0, i32 0), !dbg !15
  %.extract7 = extractelement <16 x float> %89, i64 7, !dbg !15
  %106 = or disjoint i32 %12, 44, !dbg !15
  %107 = select i1 %92, i32 %106, i32 -2147483648, !dbg !15
  tail call void @llvm.amdgcn.raw.ptr.buffer.store.f32(float %.extract7, ptr addrspace(8) %90, i32 %107, i32 0, i32 0), !dbg !15
  %.extract8 = extractelement <16 x float> %89, i64 8, !dbg !15
  %108 = or disjoint i32 %12, 64, !dbg !15
  %109 = select i1 %92, i32 %108, i32 -2147483648, !dbg !15
  tail call void @llvm.amdgcn.raw.ptr.buffer.store.f32(float %.extract8, ptr addrspace(8) %90, i32 %109, i32 0, i32 0), !dbg !15
  %.extract9 = extractelement <16 x float> %89, i64 9, !dbg !15
  %110 = or disjoint i32 %12, 68, !dbg !15
  %111 = select i1 %92, i32 %110, i32 -2147483648, !dbg !15
  tail call void @llvm.amdgcn.raw.ptr.buffer.store.f32(float %.extract9, ptr addrspace(8) %90, i32 %111, i32 0, i32 0), !dbg !15
  %.extract10 = extractelement <16 x float> %89, i64 10, !dbg !15
  %112 = or disjoint i32 %12, 72, !dbg !15
  %113 = select i1 %92, i32 %112, i32 -2147483648, !dbg !15
  tail call void @llvm.amdgcn.raw.ptr.buffer.store.f32(float %.extract10, ptr addrspace(8) %90, i32 %113, i32 0, i32 0), !dbg !15
  %.extract11 = extractelement <16 x float> %89, i64 11, !dbg !15
  %114 = or disjoint i32 %12, 76, !dbg !15
  %115 = select i1 %92, i32 %114, i32 -2147483648, !dbg !15
  tail call void @llvm.amdgcn.raw.ptr.buffer.store.f32(float %.extract11, ptr addrspace(8) %90, i32 %115, i32 0, i32 0), !dbg !15
  %.extract12 = extractelement <16 x float> %89, i64 12, !dbg !15
  %116 = or disjoint i32 %12, 96, !dbg !15
  %117 = select i1 %92, i32 %116, i32 -2147483648, !dbg !15
  tail call void @llvm.amdgcn.raw.ptr.buffer.store.f32(float %.extract12, ptr addrspace(8) %90, i32 %117, i32 0, i32 0), !dbg !15
  %.extract13 = extractelement <16 x float> %89, i64 13, !dbg !15
  %118 = or disjoint i32 %12, 100, !dbg !15
  %119 = select i1 %92, i32 %118, i32 -2147483648, !dbg !15
  tail call void @llvm.amdgcn.raw.ptr.buffer.store.f32(float %.extract13, ptr addrspace(8) %90, i32 %119, i32 0, i32 0), !dbg !15
  %.extract14 = extractelement <16 x float> %89, i64 14, !dbg !15
  %120 = or disjoint i32 %12, 104, !dbg !15
  %121 = select i1 %92, i32 %120, i32 -2147483648, !dbg !15
  tail call void @llvm.amdgcn.raw.ptr.buffer.store.f32(float %.extract14, ptr addrspace(8) %90, i32 %121, i32 0, i32 0), !dbg !15
  %.extract15 = extractelement <16 x float> %89, i64 15, !dbg !15
  %122 = or disjoint i32 %12, 108, !dbg !15
  %123 = select i1 %92, i32 %122, i32 -2147483648, !dbg !15
  tail call void @llvm.amdgcn.raw.ptr.buffer.store.f32(float %.extract15, ptr addrspace(8) %90, i32 %123, i32 0, i32 0), !dbg !15
  %124 = getelementptr i8, ptr addrspace(1) %2, i64 4096, !dbg !16
  %125 = tail call i16 @llvm.amdgcn.raw.ptr.buffer.load.i16(ptr addrspace(8) %13, i32 %15, i32 0, i32 0), !dbg !17
  %126 = tail call i16 @llvm.amdgcn.raw.ptr.buffer.load.i16(ptr addrspace(8) %13, i32 %17, i32 0, i32 0), !dbg !17
  %127 = tail call i16 @llvm.amdgcn.raw.ptr.buffer.load.i16(ptr addrspace(8) %13, i32 %19, i32 0, i32 0), !dbg !17
  %128 = tail call i16 @llvm.amdgcn.raw.ptr.buffer.load.i16(ptr addrspace(8) %13, i32 %21, i32 0, i32 0), !dbg !17
  %129 = insertelement <2 x i16> poison, i16 %125, i64 0, !dbg !17
  %130 = insertelement <2 x i16> %129, i16 %126, i64 1, !dbg !17
  %131 = bitcast <2 x i16> %130 to <2 x half>, !dbg !17
  %132 = fpext <2 x half> %131 to <2 x float>, !dbg !18
  %bc = bitcast <2 x float> %132 to <2 x i32>, !dbg !19
  %133 = extractelement <2 x i32> %bc, i64 0, !dbg !19
  %134 = tail call i32 @llvm.amdgcn.ds.swizzle(i32 %133, i32 16415), !dbg !19
  %bc16 = bitcast <2 x float> %132 to <2 x i32>, !dbg !19
  %135 = extractelement <2 x i32> %bc16, i64 1, !dbg !19
  %136 = tail call i32 @llvm.amdgcn.ds.swizzle(i32 %135, i32 16415), !dbg !19
  %137 = insertelement <2 x i32> poison, i32 %134, i64 0, !dbg !19
  %138 = insertelement <2 x i32> %137, i32 %136, i64 1, !dbg !19
  %139 = bitcast <2 x i32> %138 to <2 x float>, !dbg !19
  %140 = fadd <2 x float> %132, %139, !dbg !24
  %bc17 = bitcast <2 x float> %140 to <2 x i32>, !dbg !19
  %141 = extractelement <2 x i32> %bc17, i64 0, !dbg !19
  %142 = tail call i32 @llvm.amdgcn.update.dpp.i32(i32 %141, i32 %141, i32 280, i32 15, i32 12, i1 false), !dbg !19
  %143 = tail call i32 @llvm.amdgcn.update.dpp.i32(i32 %142, i32 %141, i32 264, i32 15, i32 3, i1 false), !dbg !19
  %bc18 = bitcast <2 x float> %140 to <2 x i32>, !dbg !19
  %144 = extractelement <2 x i32> %bc18, i64 1, !dbg !19
  %145 = tail call i32 @llvm.amdgcn.update.dpp.i32(i32 %144, i32 %144, i32 280, i32 15, i32 12, i1 false), !dbg !19
  %146 = tail call i32 @llvm.amdgcn.update.dpp.i32(i32 %145, i32 %144, i32 264, i32 15, i32 3, i1 false), !dbg !19
  %147 = insertelement <2 x i32> poison, i32 %143, i64 0, !dbg !19
  %148 = insertelement <2 x i32> %147, i32 %146, i64 1, !dbg !19
  %149 = bitcast <2 x i32> %148 to <2 x float>, !dbg !19
  %150 = fadd <2 x float> %140, %149, !dbg !24
  %bc19 = bitcast <2 x float> %150 to <2 x i32>, !dbg !19
  %151 = extractelement <2 x i32> %bc19, i64 0, !dbg !19
  %152 = tail call i32 @llvm.amdgcn.update.dpp.i32(i32 %151, i32 %151, i32 276, i32 15, i32 10, i1 false), !dbg !19
  %153 = tail call i32 @llvm.amdgcn.update.dpp.i32(i32 %152, i32 %151, i32 260, i32 15, i32 5, i1 false), !dbg !19
  %bc20 = bitcast <2 x float> %150 to <2 x i32>, !dbg !19
  %154 = extractelement <2 x i32> %bc20, i64 1, !dbg !19
  %155 = tail call i32 @llvm.amdgcn.update.dpp.i32(i32 %154, i32 %154, i32 276, i32 15, i32 10, i1 false), !dbg !19
  %156 = tail call i32 @llvm.amdgcn.update.dpp.i32(i32 %155, i32 %154, i32 260, i32 15, i32 5, i1 false), !dbg !19
  %157 = insertelement <2 x i32> poison, i32 %153, i64 0, !dbg !19
  %158 = insertelement <2 x i32> %157, i32 %156, i64 1, !dbg !19
  %159 = bitcast <2 x i32> %158 to <2 x float>, !dbg !19
  %160 = fadd <2 x float> %150, %159, !dbg !24
  %bc21 = bitcast <2 x float> %160 to <2 x i32>, !dbg !19
  %161 = extractelement <2 x i32> %bc21, i64 0, !dbg !19
  %162 = tail call i32 @llvm.amdgcn.update.dpp.i32(i32 %161, i32 %161, i32 78, i32 15, i32 15, i1 false), !dbg !19
  %bc22 = bitcast <2 x float> %160 to <2 x i32>, !dbg !19
  %163 = extractelement <2 x i32> %bc22, i64 1, !dbg !19
  %164 = tail call i32 @llvm.amdgcn.update.dpp.i32(i32 %163, i32 %163, i32 78, i32 15, i32 15, i1 false), !dbg !19
  %165 = insertelement <2 x i32> poison, i32 %162, i64 0, !dbg !19
  %166 = insertelement <2 x i32> %165, i32 %164, i64 1, !dbg !19
  %167 = bitcast <2 x i32> %166 to <2 x float>, !dbg !19
  %168 = fadd <2 x float> %160, %167, !dbg !24
  %bc23 = bitcast <2 x float> %168 to <2 x i32>, !dbg !19
  %169 = extractelement <2 x i32> %bc23, i64 0, !dbg !19
  %170 = tail call i32 @llvm.amdgcn.update.dpp.i32(i32 %169, i32 %169, i32 177, i32 15, i32 15, i1 false), !dbg !19
  %bc24 = bitcast <2 x float> %168 to <2 x i32>, !dbg !19
  %171 = extractelement <2 x i32> %bc24, i64 1, !dbg !19
  %172 = tail call i32 @llvm.amdgcn.update.dpp.i32(i32 %171, i32 %171, i32 177, i32 15, i32 15, i1 false), !dbg !19
  %173 = insertelement <2 x i32> poison, i32 %170, i64 0, !dbg !19
  %174 = insertelement <2 x i32> %173, i32 %172, i64 1, !dbg !19
  %175 = insertelement <2 x i16> poison, i16 %127, i64 0, !dbg !17
  %176 = insertelement <2 x i16> %175, i16 %128, i64 1, !dbg !17
  %177 = bitcast <2 x i16> %176 to <2 x half>, !dbg !17
  %178 = fpext <2 x half> %177 to <2 x float>, !dbg !18
  %bc25 = bitcast <2 x float> %178 to <2 x i32>, !dbg !19
  %179 = extractelement <2 x i32> %bc25, i64 0, !dbg !19
  %180 = tail call i32 @llvm.amdgcn.ds.swizzle(i32 %179, i32 16415), !dbg !19
  %bc26 = bitcast <2 x float> %178 to <2 x i32>, !dbg !19
  %181 = extractelement <2 x i32> %bc26, i64 1, !dbg !19
  %182 = tail call i32 @llvm.amdgcn.ds.swizzle(i32 %181, i32 16415), !dbg !19
  %183 = insertelement <2 x i32> poison, i32 %180, i64 0, !dbg !19
  %184 = insertelement <2 x i32> %183, i32 %182, i64 1, !dbg !19
  %185 = bitcast <2 x i32> %184 to <2 x float>, !dbg !19
  %186 = fadd <2 x float> %178, %185, !dbg !24
  %bc27 = bitcast <2 x float> %186 to <2 x i32>, !dbg !19
  %187 = extractelement <2 x i32> %bc27, i64 0, !dbg !19
  %188 = tail call i32 @llvm.amdgcn.update.dpp.i32(i32 %187, i32 %187, i32 280, i32 15, i32 12, i1 false), !dbg !19
  %189 = tail call i32 @llvm.amdgcn.update.dpp.i32(i32 %188, i32 %187, i32 264, i32 15, i32 3, i1 false), !dbg !19
  %bc28 = bitcast <2 x float> %186 to <2 x i32>, !dbg !19
  %190 = extractelement <2 x i32> %bc28, i64 1, !dbg !19
  %191 = tail call i32 @llvm.amdgcn.update.dpp.i32(i32 %190, i32 %190, i32 280, i32 15, i32 12, i1 false), !dbg !19
  %192 = tail call i32 @llvm.amdgcn.update.dpp.i32(i32 %191, i32 %190, i32 264, i32 15, i32 3, i1 false), !dbg !19
  %193 = insertelement <2 x i32> poison, i32 %189, i64 0, !dbg !19
  %194 = insertelement <2 x i32> %193, i32 %192, i64 1, !dbg !19
  %195 = bitcast <2 x i32> %194 to <2 x float>, !dbg !19
  %196 = fadd <2 x float> %186, %195, !dbg !24
  %bc29 = bitcast <2 x float> %196 to <2 x i32>, !dbg !19
  %197 = extractelement <2 x i32> %bc29, i64 0, !dbg !19
  %198 = tail call i32 @llvm.amdgcn.update.dpp.i32(i32 %197, i32 %197, i32 276, i32 15, i32 10, i1 false), !dbg !19
  %199 = tail call i32 @llvm.amdgcn.update.dpp.i32(i32 %198, i32 %197, i32 260, i32 15, i32 5, i1 false), !dbg !19
  %bc30 = bitcast <2 x float> %196 to <2 x i32>, !dbg !19
  %200 = extractelement <2 x i32> %bc30, i64 1, !dbg !19
  %201 = tail call i32 @llvm.amdgcn.update.dpp.i32(i32 %200, i32 %200, i32 276, i32 15, i32 10, i1 false), !dbg !19
  %202 = tail call i32 @llvm.amdgcn.update.dpp.i32(i32 %201, i32 %200, i32 260, i32 15, i32 5, i1 false), !dbg !19
  %203 = insertelement <2 x i32> poison, i32 %199, i64 0, !dbg !19
  %204 = insertelement <2 x i32> %203, i32 %202, i64 1, !dbg !19
  %205 = bitcast <2 x i32> %204 to <2 x float>, !dbg !19
  %206 = fadd <2 x float> %196, %205, !dbg !24
  %bc31 = bitcast <2 x float> %206 to <2 x i32>, !dbg !19
  %207 = extractelement <2 x i32> %bc31, i64 0, !dbg !19
  %208 = tail call i32 @llvm.amdgcn.update.dpp.i32(i32 %207, i32 %207, i32 78, i32 15, i32 15, i1 false), !dbg !19
  %bc32 = bitcast <2 x float> %206 to <2 x i32>, !dbg !19
  %209 = extractelement <2 x i32> %bc32, i64 1, !dbg !19
  %210 = tail call i32 @llvm.amdgcn.update.dpp.i32(i32 %209, i32 %209, i32 78, i32 15, i32 15, i1 false), !dbg !19
  %211 = insertelement <2 x i32> poison, i32 %208, i64 0, !dbg !19
  %212 = insertelement <2 x i32> %211, i32 %210, i64 1, !dbg !19
  %213 = bitcast <2 x i32> %212 to <2 x float>, !dbg !19
  %214 = fadd <2 x float> %206, %213, !dbg !24
  %bc33 = bitcast <2 x float> %214 to <2 x i32>, !dbg !19
  %215 = extractelement <2 x i32> %bc33, i64 0, !dbg !19
  %216 = tail call i32 @llvm.amdgcn.update.dpp.i32(i32 %215, i32 %215, i32 177, i32 15, i32 15, i1 false), !dbg !19
  %bc34 = bitcast <2 x float> %214 to <2 x i32>, !dbg !19
  %217 = extractelement <2 x i32> %bc34, i64 1, !dbg !19
  %218 = tail call i32 @llvm.amdgcn.update.dpp.i32(i32 %217, i32 %217, i32 177, i32 15, i32 15, i1 false), !dbg !19
  %219 = insertelement <2 x i32> poison, i32 %216, i64 0, !dbg !19
  %220 = insertelement <2 x i32> %219, i32 %218, i64 1, !dbg !19
  tail call void @llvm.amdgcn.s.waitcnt(i32 49279), !dbg !25
  tail call void @llvm.amdgcn.s.barrier(), !dbg !25
  %221 = lshr exact i32 %8, 1, !dbg !25
  %222 = getelementptr inbounds nuw i8, ptr addrspace(3) @global_smem, i32 %221, !dbg !25
  %223 = shufflevector <2 x float> %168, <2 x float> %214, <4 x i32> <i32 0, i32 1, i32 2, i32 3>, !dbg !25
  %224 = shufflevector <2 x i32> %174, <2 x i32> %220, <4 x i32> <i32 0, i32 1, i32 2, i32 3>, !dbg !25
  %225 = bitcast <4 x i32> %224 to <4 x float>, !dbg !25
  %226 = fadd <4 x float> %223, %225, !dbg !25
  store <4 x float> %226, ptr addrspace(3) %222, align 16, !dbg !25
  fence syncscope("workgroup") release, !dbg !25
  tail call void @llvm.amdgcn.s.barrier(), !dbg !25
  fence syncscope("workgroup") acquire, !dbg !25
  %227 = shl nuw nsw i32 %6, 4, !dbg !25
  %228 = and i32 %227, 112, !dbg !25
  %229 = lshr i32 %6, 1, !dbg !25
  %230 = and i32 %229, 12, !dbg !25
  %231 = getelementptr inbounds nuw i8, ptr addrspace(3) @global_smem, i32 %228, !dbg !25
  %232 = getelementptr inbounds nuw i8, ptr addrspace(3) %231, i32 %230, !dbg !25
  %233 = load float, ptr addrspace(3) %232, align 4, !dbg !25
  %234 = tail call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %124, i16 0, i64 2147483646, i32 159744), !dbg !25
  %235 = icmp eq i32 %8, 0, !dbg !25
  %236 = shl nuw nsw i32 %7, 2, !dbg !25
  %237 = select i1 %235, i32 %236, i32 -2147483648, !dbg !25
  tail call void @llvm.amdgcn.raw.ptr.buffer.store.f32(float %233, ptr addrspace(8) %234, i32 %237, i32 0, i32 0), !dbg !25
  ret void, !dbg !26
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

; Function Attrs: convergent mustprogress nocallback nofree nounwind willreturn memory(none)
declare i32 @llvm.amdgcn.ds.swizzle(i32, i32 immarg) #7

; Function Attrs: convergent mustprogress nocallback nofree nounwind willreturn memory(none)
declare i32 @llvm.amdgcn.update.dpp.i32(i32, i32, i32 immarg, i32 immarg, i32 immarg, i1 immarg) #7

attributes #0 = { mustprogress nofree norecurse nounwind willreturn "amdgpu-agpr-alloc"="0" "amdgpu-flat-work-group-size"="1,256" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-implicitarg-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-y" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "amdgpu-waves-per-eu"="0, 0" "denormal-fp-math-f32"="ieee" "uniform-work-group-size"="true" }
attributes #1 = { mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #2 = { mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: read) }
attributes #3 = { mustprogress nocallback nofree nounwind willreturn }
attributes #4 = { convergent mustprogress nocallback nofree nounwind willreturn }
attributes #5 = { convergent mustprogress nocallback nofree nosync nounwind willreturn memory(none) }
attributes #6 = { mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: write) }
attributes #7 = { convergent mustprogress nocallback nofree nounwind willreturn memory(none) }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !3}

!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, producer: "triton", isOptimized: true, runtimeVersion: 0, emissionKind: LineTablesOnly)
!1 = !DIFile(filename: "product.py", directory: ".")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !{i32 1, !"amdhsa_code_object_version", i32 500}
!4 = distinct !DISubprogram(name: "product", linkageName: "product", scope: !1, file: !1, line: 11, type: !5, scopeLine: 11, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0)
!5 = !DISubroutineType(cc: DW_CC_normal, types: !6)
!6 = !{}
!7 = !DILocation(line: 12, column: 25, scope: !4)
!8 = !DILocation(line: 13, column: 19, scope: !4)
!9 = !DILocation(line: 13, column: 30, scope: !4)
!10 = !DILocation(line: 13, column: 41, scope: !4)
!11 = !DILocation(line: 13, column: 35, scope: !4)
!12 = !DILocation(line: 14, column: 28, scope: !4)
!13 = !DILocation(line: 14, column: 49, scope: !4)
!14 = !DILocation(line: 14, column: 41, scope: !4)
!15 = !DILocation(line: 15, column: 25, scope: !4)
!16 = !DILocation(line: 16, column: 17, scope: !4)
!17 = !DILocation(line: 16, column: 46, scope: !4)
!18 = !DILocation(line: 16, column: 61, scope: !4)
!19 = !DILocation(line: 293, column: 36, scope: !20, inlinedAt: !22)
!20 = distinct !DILexicalBlockFile(scope: !4, file: !21, discriminator: 0)
!21 = !DIFile(filename: "standard.py", directory: "/triton/language")
!22 = !DILocation(line: 16, column: 74, scope: !23)
!23 = distinct !DILexicalBlockFile(scope: !4, file: !1, discriminator: 0)
!24 = !DILocation(line: 263, column: 15, scope: !20, inlinedAt: !19)
!25 = !DILocation(line: 16, column: 31, scope: !4)
!26 = !DILocation(line: 16, column: 4, scope: !4)
