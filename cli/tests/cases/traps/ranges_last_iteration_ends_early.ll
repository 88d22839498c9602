; passes: ranges
; The second test sees %i only from 0 to 9. That bounds the loop by 10 back edges, and not by 9,
; since one more iteration starts and leaves by the first test.
define i32 @f(i32 %stop) {
entry:
  br label %top
top:
  %i = phi i32 [ 0, %entry ], [ %i.next, %latch ]
  %j = phi i32 [ 0, %entry ], [ %j.next, %latch ]
  %more = icmp ult i32 %i, 10
  br i1 %more, label %latch, label %done
latch:
  %i.next = add nuw i32 %i, 1
  %j.next = add i32 %j, 1
  %found = icmp eq i32 %i, %stop
  br i1 %found, label %done, label %top
done:
  %is_short = icmp ult i32 %j, 10
  %status = zext i1 %is_short to i32
  ret i32 %status
}

define i32 @main() {
  %status = call i32 @f(i32 99)
  ret i32 %status
}
