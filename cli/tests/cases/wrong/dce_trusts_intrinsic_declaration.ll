; passes: dce
; Rule: LLVM replaces the attributes written on an intrinsic's declaration with its own.
; Right: the memset stays, as with `opt-22 -passes=adce`.
@g = global i8 1
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1) nounwind willreturn memory(none)

define i32 @main() {
  call void @llvm.memset.p0.i64(ptr @g, i8 0, i64 1, i1 false)
  %v = load i8, ptr @g
  %r = zext i8 %v to i32
  ret i32 %r
}
