; passes: dce
; Rule: a debug record must not claim an assignment that the run does not make. This is `x = 0; if (c) x = 5;`.
; Right: no unconditional record of 5. Jump past %then as `opt-22 -passes=adce` does, or say poison.
; must-not: br label %then[\s\S]*#dbg_value\(i32 5
declare void @use(i1)

define void @f(i1 %c) !dbg !3 {
entry:
    #dbg_value(i32 0, !5, !DIExpression(), !7)
  br i1 %c, label %then, label %end, !dbg !7
then:
    #dbg_value(i32 5, !5, !DIExpression(), !7)
  br label %end, !dbg !8
end:
  call void @use(i1 %c), !dbg !7
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "a.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", file: !1, line: 1, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DISubroutineType(types: !{null})
!5 = !DILocalVariable(name: "x", scope: !3, file: !1, line: 1, type: !6)
!6 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!7 = !DILocation(line: 1, scope: !3)
!8 = !DILocation(line: 2, scope: !3)
