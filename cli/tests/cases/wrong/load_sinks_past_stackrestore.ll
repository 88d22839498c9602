; command: explain {} sink %x after
; Rule: `llvm.stackrestore` frees every dynamic alloca made since the save, whether it has escaped or not. BasicAA
; has a case for just this. Every C variable-length array has this shape.
; Right: %x may not sink to %after, where it would read freed stack.
; must-not: may sink
declare ptr @llvm.stacksave.p0()
declare void @llvm.stackrestore.p0(ptr)

define i32 @f(i64 %n) {
entry:
  %sp = call ptr @llvm.stacksave.p0()
  %a = alloca i32, i64 %n
  store i32 7, ptr %a
  %x = load i32, ptr %a
  call void @llvm.stackrestore.p0(ptr %sp)
  br label %after
after:
  ret i32 %x
}
