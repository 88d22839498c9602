; command: explain {dump} clobber %r
; may-refuse
; Rule: offsets follow the module's data layout, which a function's dump lacks. In LLVM's default layout the
; i64 would lie at 4 and not at 8.
; Right: the clobber is `store i64 0`, as it is for this file itself; or the question is refused.
; must-not: clobbered by `store i32 1
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define i32 @f(ptr %p) {
  %hi = getelementptr i8, ptr %p, i64 12
  store i32 1, ptr %hi
  %f = getelementptr { i32, i64 }, ptr %p, i64 0, i32 1
  store i64 0, ptr %f
  %r = load i32, ptr %hi
  ret i32 %r
}
