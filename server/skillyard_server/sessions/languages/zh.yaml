repeated: "这句话在 {time} 已经处理过，这次没有再做更改。当时的回复：{reply}\n如果要再来一次："
repeated_unknown: "这句话在 {time} 已经收到过，可能已经执行，请先核实。这次没有再做更改。\n如果要再来一次："
numbered: '{reply}（问题编号 {number}）'
withdrawn: 这个确认已经撤回或失效，这次未执行。请重新下指令。
attachment: （只读了文字，没有读图片和附件。）
title: "关于“{topic}”的对话\n（这条消息不像是指令，没有为它执行任何操作。）"
untitled: "Skillyard 对话\n（这条消息不像是指令，没有为它执行任何操作。）"
download: 下载
stop_by_id: '请带上编号说，例如“取消{id}”。'
