; passes: licm
; llvm: 14
; Rule: in LLVM 14 a load that breaks its `!nonnull` (or `!range`, `!align`) is undefined behaviour, not poison.
; Right: the speculated load drops !nonnull, as with `opt-14 -licm`.
@g = global i8 0
define i32 @f(i1 %has, i32 %n) noinline {
entry:
  %slot = alloca i8*
  %v = select i1 %has, i8* @g, i8* null
  store i8* %v, i8** %slot
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i1, %latch ]
  br i1 %has, label %use, label %latch
use:
  %p = load i8*, i8** %slot, !nonnull !0
  store volatile i8 1, i8* %p
  br label %latch
latch:
  %i1 = add i32 %i, 1
  %c = icmp slt i32 %i1, %n
  br i1 %c, label %loop, label %exit
exit:
  %r = zext i1 %has to i32
  ret i32 %r
}
define i32 @main() {
  %r = call i32 @f(i1 false, i32 3)
  ret i32 %r
}
!0 = !{}
