; passes: optimize
; One counter steps over its "<" bound by wrapping, so it runs 19 trips and not (120 - 10) / 60 rounded up.
; The other meets its "!=" bound only after wrapping, on trip 86, although 3 does not divide the distance.
define i32 @less() noinline {
entry:
  br label %loop
loop:
  %i = phi i8 [ 10, %entry ], [ %i1, %loop ]
  %n = phi i32 [ 0, %entry ], [ %n1, %loop ]
  %n1 = add i32 %n, 1
  %i1 = add i8 %i, 60
  %below = icmp slt i8 %i1, 120
  br i1 %below, label %loop, label %done
done:
  ret i32 %n1
}
define i32 @unequal() noinline {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %i1, %loop ]
  %n = phi i32 [ 0, %entry ], [ %n1, %loop ]
  %n1 = add i32 %n, 1
  %i1 = add i8 %i, 3
  %apart = icmp ne i8 %i1, 2
  br i1 %apart, label %loop, label %done
done:
  ret i32 %n1
}
define i32 @main() {
  %got0 = call i32 @less()
  %bad0 = icmp ne i32 %got0, 19
  %bit0 = select i1 %bad0, i32 1, i32 0
  %got1 = call i32 @unequal()
  %bad1 = icmp ne i32 %got1, 86
  %bit1 = select i1 %bad1, i32 2, i32 0
  %all1 = or i32 %bit0, %bit1
  ret i32 %all1
}
