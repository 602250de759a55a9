# Model-written and model-labelled. Each sentence lists the arguments that it gives, each with the
# values that count as right. Every other argument must be left out.
skill:
  id: request_repair
  card: {name: 报修, description: 请维修班来修一台设备}
  inputs:
    - name: device
      type: VALUE_TYPE_STRING
      rules:
        label: {zh: 设备}
        choices:
          - {value: P-01, aliases: [1号循环水泵]}
          - {value: K-04, aliases: [4号激光切割机]}
    - name: urgency
      type: VALUE_TYPE_STRING
      rules:
        label: {zh: 紧急程度}
        choices:
          - {value: URGENT, aliases: [紧急]}
          - {value: ROUTINE, aliases: [不紧急]}
    - name: fault
      type: VALUE_TYPE_STRING
      rules: {label: {zh: 故障现象}}

sentences:
  辛苦你帮忙报修一下: {}
  水泵要报修，轴承有异响: {device: [P-01], fault: [轴承有异响, 有异响, 异响]}
  我是夜班的小王，想报修: {}
  切割机报修，十万火急: {device: [K-04], urgency: [URGENT]}
  报修，皮带断了，慢慢来不用赶: {urgency: [ROUTINE], fault: [皮带断了, 断了]}
  我要报修，水泵没事，不是它: {}
  屏幕不亮了，请派人报修: {fault: [屏幕不亮了, 屏幕不亮, 不亮了, 不亮]}
  给切割机报修: {device: [K-04]}

# For judging. Each of the first must be taken for a request, and half of the others for none.
requests: [水泵漏了，给我报个修, 切割机的功率现在是多少, 风机麻烦调到低档, 把今天的班报发给老周]
remarks: [给水泵报修的人早就下班了, 调切割机的功率挺费劲的, 风机调到低档也不见得省电, 发班报一向是老周的事]
