; The diamond computes a value that nothing reads. The loop computes nothing either, but it never
; ends, so it and the branch into it must stay.
; Try `meetpoint dce` and `meetpoint analyze --show control,endless`.
define i32 @checked(i32 %x, i1 %failed) {
entry:
  %negative = icmp slt i32 %x, 0
  br i1 %negative, label %flip, label %check

flip:
  %flipped = sub i32 0, %x
  br label %check

check:
  %magnitude = phi i32 [ %flipped, %flip ], [ %x, %entry ]
  br i1 %failed, label %halt, label %exit

halt:
  br label %halt

exit:
  ret i32 %x
}
