; passes: optimize
; The header has an effect and phis that feed each other, and its values are read after the loop, which may run no trips.
; The guard copy must keep the effect, the phis must move together, and the exit must get the first values on the zero-trip path.
@tests = global i32 0
define i32 @pair(i32 %n) noinline {
entry:
  store i32 0, ptr @tests
  br label %head
head:
  %a = phi i32 [ 4, %entry ], [ %b, %body ]
  %b = phi i32 [ 7, %entry ], [ %a, %body ]
  %i = phi i32 [ 0, %entry ], [ %i1, %body ]
  %t = load i32, ptr @tests
  %t1 = add i32 %t, 1
  store i32 %t1, ptr @tests
  %tens = mul i32 %a, 10
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %done
body:
  %i1 = add nsw i32 %i, 1
  br label %head
done:
  %seen = load i32, ptr @tests
  %hundreds = mul i32 %seen, 100
  %ab = add i32 %tens, %b
  %r = add i32 %hundreds, %ab
  ret i32 %r
}
define i32 @main() {
  %got0 = call i32 @pair(i32 0)
  %bad0 = icmp ne i32 %got0, 147
  %bit0 = select i1 %bad0, i32 1, i32 0
  %got1 = call i32 @pair(i32 1)
  %bad1 = icmp ne i32 %got1, 274
  %bit1 = select i1 %bad1, i32 2, i32 0
  %all1 = or i32 %bit0, %bit1
  %got2 = call i32 @pair(i32 2)
  %bad2 = icmp ne i32 %got2, 347
  %bit2 = select i1 %bad2, i32 4, i32 0
  %all2 = or i32 %all1, %bit2
  ret i32 %all2
}
