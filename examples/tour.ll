; One small function with most of what trips up an analysis: a cycle that has two entries,
; a loop that never exits, and a block that nothing reaches.
declare i32 @next_byte()

define i32 @scan(i1 noundef %resumed, i32 %limit) {
entry:
  %count = alloca i32
  store i32 0, ptr %count
  br i1 %resumed, label %word, label %skip

skip:
  %byte = call i32 @next_byte()
  switch i32 %byte, label %word [
    i32 32, label %skip
    i32 0, label %done
  ]

word:
  %old = load i32, ptr %count
  %new = add nsw i32 %old, 1
  %share = udiv i32 100, %limit
  store i32 %new, ptr %count
  %full = icmp sgt i32 %new, %limit
  br i1 %full, label %hang, label %skip

hang:
  br label %hang

orphan:
  br label %done

done:
  %total = load i32, ptr %count
  ret i32 %total
}
