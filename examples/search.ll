; Looks for a key in a square table: two nested loops, with an early exit from both.
; Try `meetpoint analyze` and `meetpoint from-ssa`.
define i64 @search(ptr %table, i64 noundef %size, i32 %key) {
entry:
  br label %rows

rows:
  %row = phi i64 [ 0, %entry ], [ %row.next, %next_row ]
  %more_rows = icmp ult i64 %row, %size
  br i1 %more_rows, label %columns, label %exit

columns:
  %column = phi i64 [ 0, %rows ], [ %column.next, %next_column ]
  %start = mul nuw i64 %row, %size
  %index = add nuw i64 %start, %column
  %address = getelementptr inbounds i32, ptr %table, i64 %index
  %cell = load i32, ptr %address
  %found = icmp eq i32 %cell, %key
  br i1 %found, label %exit, label %next_column

next_column:
  %column.next = add nuw i64 %column, 1
  %more_columns = icmp ult i64 %column.next, %size
  br i1 %more_columns, label %columns, label %next_row

next_row:
  %row.next = add nuw i64 %row, 1
  br label %rows

exit:
  %place = phi i64 [ -1, %rows ], [ %index, %columns ]
  ret i64 %place
}
