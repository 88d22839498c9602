; passes: ranges
; %less is poison for five iterations. It never wraps after those, but its start, 0 - 5, has.
; So %wide does not start at 251.
define i32 @main() {
entry:
  br label %top
top:
  %i = phi i8 [ 0, %entry ], [ %next, %top ]
  %next = add nuw i8 %i, 1
  %less = sub nuw i8 %i, 5
  %wide = zext i8 %less to i32
  %more = icmp ult i8 %next, 10
  br i1 %more, label %top, label %done
done:
  %is_wrong = icmp ne i32 %wide, 4
  %status = zext i1 %is_wrong to i32
  ret i32 %status
}
