# Colloquial forms, and the wording that they stand for.
synonyms:
  咋样: 怎么样
  咋回事: 怎么回事
  咋办: 怎么办
  啥: 什么
  瞅瞅: 看看
  瞅一眼: 看一下
  瞧瞧: 看看
  甭: 不用
  几度: 多少度

# Regular expressions over normalized text: half-width punctuation, lower case, simplified characters.
patterns:
  # What is dropped from 不是A，是B.
  correction:
    - '^(?:不对,)?不是[^,;]+(?:[,;]而?是|而是)'
  # What stands between two commands.
  connective:
    - '(?:然后|接着|随后)再?'
    - '[,;](?:再(?![见次来不也])|并且|并(?![不没非未])|同时|顺便|另外|最后再?(?=[把给将帮]))'
  # A request in the form of a question. The group is the request itself.
  polite:
    - '(?:请问,?)?(?:你|您)?(?:能不能|可不可以|能否|可否|可以|方便|能)(?P<request>(?:麻烦|请|帮|给我|替我).*?)[吗么嘛不]?[?.!]*'
    - '(?:你|您)?(?:能不能|可不可以|能否|可否|可以|能)(?P<request>.*一下.*?)[吗么嘛]?[?.!]*'
    - '(?P<request>.+?),?(?:好吗|好么|好不好)[?.!]*'
    - '(?P<request>(?:麻烦|请(?!问)|帮|给我|替我).+?),?(?:行吗|行不行|可以吗|可不可以|行不)[?.!]*'
  # Words that hold a marker below and are none.
  neutral:
    - '[级区特分识类个性告差派辨鉴]别|别[的人名处墅]'
    - '不好意思|对不起|不锈钢|不良|不合格|不超过|不低于|不高于|未来|几乎|要么|那么|这么|等级|等于|预约'
    - '[不没](?:转|动|亮|工作|运行|响应|反应|制冷|出料|出气|行|电|油|料)了'
    - '不正常|不稳定?|不对劲|没反应|不能用了?|未(?:处理|完成|确认|关闭|读)的?'
    - '勿扰|免打扰|别忘了|不要忘了|不要忘记'
  # 要不要 and 停没停 ask; they do not deny.
  choice_question:
    - '(.{1,2})[不没]\1'
    - '(?:没有?|不)\??$'
  question:
    - '[吗呢?]|[么嘛否]$|没有?$|不$|(.{1,2})[不没]\1'
    - '多少|几|什么|谁|哪|怎么|怎样|咋|如何|为何|何时|是否|能否|可否|有无|请问|多[久高大长快热]|还是|对吧|是吧'
    - '(?:^|帮我|帮忙|给我|请|麻烦|先|我想|我要)(?:查一?下|查查|查询|查看|看看|看一?下|告诉我|知道|问一?下)'
  negated:
    - '别|勿|莫要|不要|不用|不必|不准|不许|不得|不能|不可|不需|不想|无需|无须|没必要|禁止|严禁|先不|暂不|暂时不|暂缓|算了'
  doubtful:
    - '[不没未]'
    - '如果|假如|假设|假使|要是|万一|倘若|若(?!干)|一旦|的话|除非|只要|否则|等到?.+[再就]|当.+时|的时候|时就|会(?:怎|不会|导致|影响)'
    - '(?:超过|高于|低于|大于|小于|达到).+[就再时则]'
    - '已经?|刚才|刚刚|曾经|听说|据说|[他她们]说|好像|似乎|可能|也许|或许|考虑|打算|差点|被'
    # 3号机停了 and 我把3号机停了 report; 把3号机停了 commands.
    - '^[^把将给帮请]*了[吧啊呀]?$'
    - '(?<![帮给替])(?:我们?|他们?|她们?|有人)把.*了$'
    - '^(?:取消|撤销|撤回|放弃)(?:停|启动|关|开|修改|调|设|把)'
  affirmative:
    - '^(?:确认|确定|是的?|对的?|好的?|可以|行|执行|同意)[吧啊.!]*$'
  negative:
    - '^(?:取消|不|否|不是|不对|不要|不用|不行|算)了?[吧啊.!]*$'

replies:
  and: '，'
  or: '、'
  between: '；'
  value: '{label} {value}'
  call: '{skill}（{values}）'
  done: '{skill}：已完成。'
  done_with: '{skill}：{values}。'
  empty: '{skill}：没有查到结果。'
  replayed: '这次确认已经用过，没有再次执行。当时的结果：{reply}'
  failed: '{call}失败：{failure}'
  unknown: '{call}的结果未知，请人工核实，不要直接重试。（{failure}）'
  unbound: '{call}：该技能没有绑定实现，未执行任何操作。'
  not_run: '未执行：{text}'
  decided: '{call}：未执行。'
  confirm: '即将执行：{call}。确认吗？'
  cancelled: '已取消，未执行：{text}'
  clarify: '没有把握，未执行。您是想：{offers}？'
  clarify_not_a_command: '这句话听起来不是指令，所以没有做任何更改。如需“{skill}”，请直接下指令。'
  offer: '{number}. {skill}'
  reject: '没有能处理这句话的技能，未执行任何操作。'
  negation: '好的，不执行。'
  ask_argument: '{skill}未执行：{problems}。'
  missing: '请说明{label}{expected}'
  wrong_type: '{label}不能是 {actual}{expected}'
  out_of_range: '{label} {actual} 超出范围{expected}'
  unknown_choice: '没有“{actual}”这个{label}{expected}'
  ambiguous: '{label}不止一个（{actual}），请只说一个'
  inexact: '“{actual}”不是确切的{label}，请直接说目标值{expected}'
  unused: '这个技能用不上“{actual}”，请去掉它或换个说法'
  expected: '（{expected}）'
  range: '{low} 到 {high}'
  minimum: '不低于 {low}'
  maximum: '不高于 {high}'
  unit.celsius: '°C'
  unit.fahrenheit: '°F'
  unit.percent: '%'
  unit.rpm: ' 转/分'
  unit.second: ' 秒'
  unit.minute: ' 分钟'
  unit.hour: ' 小时'
  unit.day: ' 天'
  unit.kilopascal: ' kPa'
