; passes: ranges
; The last value of %j becomes a formula inside the outer loop, which does nothing else. That loop
; is still read from, so it cannot simply be skipped.
define i32 @f(i32 %n) {
entry:
  br label %outer
outer:
  %i = phi i32 [ 0, %entry ], [ %i.next, %latch ]
  br label %inner
inner:
  %j = phi i32 [ %i, %outer ], [ %j.next, %inner ]
  %j.next = add i32 %j, 1
  %more = icmp ne i32 %j.next, %n
  br i1 %more, label %inner, label %latch
latch:
  %i.next = add i32 %i, 1
  %again = icmp ult i32 %i.next, 3
  br i1 %again, label %outer, label %done
done:
  ret i32 %j
}

define i32 @main() {
  %last = call i32 @f(i32 10)
  %wrong = sub i32 %last, 9
  ret i32 %wrong
}
