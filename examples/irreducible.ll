; A cycle with two entries, which is no natural loop, and a block that nothing reaches.
; Try `meetpoint analyze --show cycles,loops`.
declare i1 @send()
declare i1 @receive()

define void @converse(i1 %speak_first) {
entry:
  br i1 %speak_first, label %speak, label %listen

speak:
  %sent = call i1 @send()
  br i1 %sent, label %listen, label %hang_up

listen:
  %heard = call i1 @receive()
  br i1 %heard, label %speak, label %hang_up

retry:
  br label %speak

hang_up:
  ret void
}
