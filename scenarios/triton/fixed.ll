; ModuleID = 'LLVMDialectModule'
source_filename = "LLVMDialectModule"
target datalayout = "e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

@global_smem = external local_unnamed_addr addrspace(3) global [0 x i8], align 16

; Function Attrs: nofree norecurse nounwind
define amdgpu_kernel void @exchange(ptr addrspace(1) inreg captures(none) %0, ptr addrspace(1) inreg captures(none) %1, ptr addrspace(1) inreg writeonly captures(none) %2, ptr addrspace(1) inreg readonly captures(none) %3, i32 inreg %4, ptr addrspace(1) inreg readnone captures(none) %5, ptr addrspace(1) inreg readnone captures(none) %6) local_unnamed_addr #0 !dbg !4 {
  %8 = tail call i32 @llvm.amdgcn.workgroup.id.x(), !dbg !7
  %9 = shl i32 %8, 8, !dbg !8
  %10 = tail call i32 @llvm.amdgcn.workitem.id.x(), !dbg !9
  %11 = and i32 %10, 255, !dbg !9
  %12 = and i32 %10, 63, !dbg !9
  %13 = lshr i32 %11, 6, !dbg !9
  %14 = or disjoint i32 %9, %11, !dbg !10
  %15 = icmp eq i32 %4, 0, !dbg !11
  br i1 %15, label %16, label %36, !dbg !12

16:                                               ; preds = %7
  %17 = getelementptr i8, ptr addrspace(1) %3, i64 8, !dbg !13
  %18 = load <1 x i64>, ptr addrspace(1) %17, align 8, !dbg !14
  %19 = load <1 x i64>, ptr addrspace(1) %3, align 8, !dbg !15, !amdgpu.noclobber !6
  %20 = extractelement <1 x i64> %18, i64 0, !dbg !16
  %21 = extractelement <1 x i64> %19, i64 0, !dbg !16
  %22 = sub i64 %20, %21, !dbg !16
  %23 = sdiv i64 %22, 4, !dbg !17
  %24 = getelementptr i32, ptr addrspace(1) %0, i64 %23, !dbg !18
  %25 = sext i32 %14 to i64, !dbg !19
  %26 = getelementptr i32, ptr addrspace(1) %24, i64 %25, !dbg !19
  %27 = insertelement <1 x i32> poison, i32 %14, i64 0, !dbg !22
  store <1 x i32> %27, ptr addrspace(1) %26, align 4, !dbg !22
  fence syncscope("workgroup") release, !dbg !23
  tail call void @llvm.amdgcn.s.barrier(), !dbg !23
  fence syncscope("workgroup") acquire, !dbg !23
  %28 = icmp eq i32 %12, 0, !dbg !24
  %29 = icmp samesign ult i32 %11, 64, !dbg !24
  %30 = and i1 %28, %29, !dbg !24
  br i1 %30, label %31, label %87, !dbg !25

31:                                               ; preds = %16
  %32 = getelementptr i32, ptr addrspace(1) %1, i64 %23
  %33 = sext i32 %8 to i64
  %34 = getelementptr i32, ptr addrspace(1) %32, i64 %33
  %35 = atomicrmw xchg ptr addrspace(1) %34, i32 1 release, align 4, !dbg !25
  br label %87, !dbg !25

36:                                               ; preds = %7
  %37 = sext i32 %8 to i64, !dbg !26
  %38 = getelementptr i32, ptr addrspace(1) %1, i64 %37, !dbg !27
  %39 = icmp eq i32 %12, 0
  %40 = icmp samesign ult i32 %11, 64
  %41 = and i1 %39, %40
  br label %42, !dbg !28

42:                                               ; preds = %45, %36
  tail call void @llvm.amdgcn.s.waitcnt(i32 49279), !dbg !30
  tail call void @llvm.amdgcn.s.barrier(), !dbg !30
  br i1 %41, label %43, label %45, !dbg !27

43:                                               ; preds = %42
  %44 = atomicrmw or ptr addrspace(1) %38, i32 0 acquire, align 4, !dbg !27
  store i32 %44, ptr addrspace(3) @global_smem, align 16, !dbg !27
  br label %45, !dbg !27

45:                                               ; preds = %43, %42
  fence syncscope("workgroup") release, !dbg !30
  tail call void @llvm.amdgcn.s.barrier(), !dbg !30
  fence syncscope("workgroup") acquire, !dbg !30
  %46 = load i32, ptr addrspace(3) @global_smem, align 16, !dbg !30
  %.not = icmp eq i32 %46, 1, !dbg !31
  br i1 %.not, label %47, label %42, !dbg !31

47:                                               ; preds = %45
  %48 = getelementptr i32, ptr addrspace(1) %2, i64 %37, !dbg !26
  %49 = sext i32 %14 to i64, !dbg !32
  %50 = getelementptr i32, ptr addrspace(1) %0, i64 %49, !dbg !32
  %51 = load <1 x i32>, ptr addrspace(1) %50, align 4, !dbg !33
  %52 = extractelement <1 x i32> %51, i64 0, !dbg !33
  tail call void @llvm.amdgcn.s.waitcnt(i32 49279), !dbg !34
  tail call void @llvm.amdgcn.s.barrier(), !dbg !34
  %53 = tail call i32 @llvm.amdgcn.update.dpp.i32(i32 poison, i32 %52, i32 280, i32 15, i32 15, i1 true), !dbg !34
  %54 = add i32 %53, %52, !dbg !38
  %55 = tail call i32 @llvm.amdgcn.update.dpp.i32(i32 poison, i32 %54, i32 276, i32 15, i32 15, i1 true), !dbg !34
  %56 = add i32 %54, %55, !dbg !38
  %57 = tail call i32 @llvm.amdgcn.update.dpp.i32(i32 poison, i32 %56, i32 274, i32 15, i32 15, i1 true), !dbg !34
  %58 = add i32 %56, %57, !dbg !38
  %59 = tail call i32 @llvm.amdgcn.update.dpp.i32(i32 poison, i32 %58, i32 273, i32 15, i32 15, i1 true), !dbg !34
  %60 = add i32 %58, %59, !dbg !38
  %61 = tail call i32 @llvm.amdgcn.update.dpp.i32(i32 %60, i32 %60, i32 322, i32 10, i32 15, i1 true), !dbg !34
  %62 = add i32 %60, %61, !dbg !38
  %63 = tail call i32 @llvm.amdgcn.update.dpp.i32(i32 poison, i32 %62, i32 323, i32 15, i32 15, i1 true), !dbg !34
  %64 = add i32 %62, %63, !dbg !38
  %65 = tail call i32 @llvm.amdgcn.readlane.i32(i32 %64, i32 63), !dbg !34
  br i1 %39, label %66, label %68, !dbg !34

66:                                               ; preds = %47
  %67 = getelementptr i32, ptr addrspace(3) @global_smem, i32 %13
  store i32 %65, ptr addrspace(3) %67, align 4, !dbg !34
  br label %68, !dbg !34

68:                                               ; preds = %66, %47
  fence syncscope("workgroup") release, !dbg !34
  tail call void @llvm.amdgcn.s.barrier(), !dbg !34
  fence syncscope("workgroup") acquire, !dbg !34
  %69 = icmp samesign ult i32 %11, 4, !dbg !34
  %70 = getelementptr i32, ptr addrspace(3) @global_smem, i32 %11, !dbg !34
  br i1 %69, label %71, label %73, !dbg !34

71:                                               ; preds = %68
  %72 = load i32, ptr addrspace(3) %70, align 4, !dbg !34
  br label %73, !dbg !34

73:                                               ; preds = %71, %68
  %74 = phi i32 [ %72, %71 ], [ 0, %68 ], !dbg !39
  %75 = tail call i32 @llvm.amdgcn.update.dpp.i32(i32 %74, i32 %74, i32 78, i32 15, i32 15, i1 false), !dbg !34
  %76 = add i32 %75, %74, !dbg !38
  %77 = tail call i32 @llvm.amdgcn.update.dpp.i32(i32 %76, i32 %76, i32 177, i32 15, i32 15, i1 false), !dbg !34
  %78 = and i32 %10, 3, !dbg !34
  %79 = icmp eq i32 %78, 0, !dbg !34
  %80 = and i1 %69, %79, !dbg !34
  br i1 %80, label %81, label %83, !dbg !34

81:                                               ; preds = %73
  %82 = add i32 %76, %77
  store i32 %82, ptr addrspace(3) %70, align 4, !dbg !34
  br label %83, !dbg !34

83:                                               ; preds = %81, %73
  fence syncscope("workgroup") release, !dbg !34
  tail call void @llvm.amdgcn.s.barrier(), !dbg !34
  fence syncscope("workgroup") acquire, !dbg !34
  br i1 %41, label %84, label %87, !dbg !40

84:                                               ; preds = %83
  %85 = load i32, ptr addrspace(3) @global_smem, align 16, !dbg !34
  %86 = insertelement <1 x i32> poison, i32 %85, i64 0, !dbg !40
  store <1 x i32> %86, ptr addrspace(1) %48, align 4, !dbg !40
  br label %87, !dbg !40

87:                                               ; preds = %83, %84, %16, %31
  ret void, !dbg !41
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.amdgcn.workgroup.id.x() #1

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #1

; Function Attrs: mustprogress nocallback nofree nounwind willreturn
declare void @llvm.amdgcn.s.waitcnt(i32 immarg) #2

; Function Attrs: convergent mustprogress nocallback nofree nounwind willreturn
declare void @llvm.amdgcn.s.barrier() #3

; Function Attrs: convergent mustprogress nocallback nofree nounwind willreturn memory(none)
declare i32 @llvm.amdgcn.update.dpp.i32(i32, i32, i32 immarg, i32 immarg, i32 immarg, i1 immarg) #4

; Function Attrs: convergent mustprogress nocallback nofree nounwind willreturn memory(none)
declare i32 @llvm.amdgcn.readlane.i32(i32, i32) #4

attributes #0 = { nofree norecurse nounwind "amdgpu-agpr-alloc"="0" "amdgpu-flat-work-group-size"="1,256" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-implicitarg-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-y" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "amdgpu-waves-per-eu"="0, 0" "denormal-fp-math-f32"="ieee" "uniform-work-group-size"="true" }
attributes #1 = { mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #2 = { mustprogress nocallback nofree nounwind willreturn }
attributes #3 = { convergent mustprogress nocallback nofree nounwind willreturn }
attributes #4 = { convergent mustprogress nocallback nofree nounwind willreturn memory(none) }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !3}

!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, producer: "triton", isOptimized: true, runtimeVersion: 0, emissionKind: LineTablesOnly)
!1 = !DIFile(filename: "exchange.py", directory: ".")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !{i32 1, !"amdhsa_code_object_version", i32 500}
!4 = distinct !DISubprogram(name: "exchange", linkageName: "exchange", scope: !1, file: !1, line: 36, type: !5, scopeLine: 36, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0)
!5 = !DISubroutineType(cc: DW_CC_normal, types: !6)
!6 = !{}
!7 = !DILocation(line: 46, column: 25, scope: !4)
!8 = !DILocation(line: 47, column: 20, scope: !4)
!9 = !DILocation(line: 47, column: 40, scope: !4)
!10 = !DILocation(line: 47, column: 27, scope: !4)
!11 = !DILocation(line: 48, column: 15, scope: !4)
!12 = !DILocation(line: 48, column: 7, scope: !4)
!13 = !DILocation(line: 49, column: 40, scope: !4)
!14 = !DILocation(line: 49, column: 27, scope: !4)
!15 = !DILocation(line: 49, column: 53, scope: !4)
!16 = !DILocation(line: 49, column: 45, scope: !4)
!17 = !DILocation(line: 49, column: 69, scope: !4)
!18 = !DILocation(line: 50, column: 24, scope: !4)
!19 = !DILocation(line: 15, column: 21, scope: !20, inlinedAt: !21)
!20 = distinct !DILexicalBlockFile(scope: !4, file: !1, discriminator: 0)
!21 = !DILocation(line: 50, column: 65, scope: !20)
!22 = !DILocation(line: 15, column: 29, scope: !20, inlinedAt: !21)
!23 = !DILocation(line: 16, column: 4, scope: !20, inlinedAt: !21)
!24 = !DILocation(line: 18, column: 25, scope: !20, inlinedAt: !21)
!25 = !DILocation(line: 50, column: 51, scope: !4)
!26 = !DILocation(line: 52, column: 24, scope: !4)
!27 = !DILocation(line: 52, column: 53, scope: !4)
!28 = !DILocation(line: 30, column: 8, scope: !20, inlinedAt: !29)
!29 = !DILocation(line: 52, column: 74, scope: !20)
!30 = !DILocation(line: 30, column: 34, scope: !20, inlinedAt: !29)
!31 = !DILocation(line: 30, column: 68, scope: !20, inlinedAt: !29)
!32 = !DILocation(line: 32, column: 34, scope: !20, inlinedAt: !29)
!33 = !DILocation(line: 32, column: 26, scope: !20, inlinedAt: !29)
!34 = !DILocation(line: 293, column: 36, scope: !35, inlinedAt: !37)
!35 = distinct !DILexicalBlockFile(scope: !4, file: !36, discriminator: 0)
!36 = !DIFile(filename: "standard.py", directory: "/triton/language")
!37 = !DILocation(line: 32, column: 18, scope: !20, inlinedAt: !29)
!38 = !DILocation(line: 263, column: 15, scope: !35, inlinedAt: !34)
!39 = !DILocation(line: 52, column: 74, scope: !4)
!40 = !DILocation(line: 52, column: 30, scope: !4)
!41 = !DILocation(line: 48, column: 4, scope: !4)
