# Spellings of each unit in units.yaml, over normalized text.
units:
  celsius: [度, 摄氏度, °c, 度c]
  fahrenheit: [华氏度, °f]
  rpm: [转, 转/分, 转/分钟, 转每分, 转每分钟, r/min]
  percent: ['%']
  second: [秒, 秒钟]
  minute: [分, 分钟]
  quarter_hour: [刻钟]
  hour: [小时, 个小时, 钟头, 个钟头]
  hour_and_a_half: [个半小时, 个半钟头, 小时半, 个小时半]
  day: [天]
  kilopascal: [千帕]
  megapascal: [兆帕]
  pascal: [帕]
  bar: [巴]

# Regular expressions over normalized text. `before` ones end where a number starts, and `after`
# ones start where the number and its unit end.
patterns:
  # Words with a numeral that counts nothing.
  idiom:
    - '(?<![零〇一二两三四五六七八九十百千万\d])一(?:下|些|点(?![零一二三四五六七八九])|次|张|条|台|起|直|切|定|共|般|样|会|遍|份|眼|律|并|个(?!半?(?:小时|钟头)))'
    - '统一|唯一|万一|千万(?=[别不要记])|十分(?![钟之])(?=.)|零[件部售食]|百分比|多半|半成品'
  before_old_value: ['(?:从|由|原来是?|原先是?|现在是|目前是)$']
  after_old_value: ['[,]?(?:[改调设降升提增减变换加].{0,2}?)?[到成为至]']
  # 调低200 and 比现在高5度; 调低到200 is exact.
  before_inexact:
    - '(?:[高低快慢大小多少加减增降升涨长短扣]|上调|下调|[上下]浮|往[上下]调?|再调|再|放宽|收紧|延|延[后迟]|推迟|提前|提)[个了]?$'
    - '(?:[加减增降升涨高低多少长短][^到至为成,;\d]{0,12})$'
    - '(?:大约|大概|约|差不多|将近|接近|近|至少|最少|最多|至多|超过|不到|[高低大小]于|几|数|乘以?|除以?|每秒钟?|每小时|华氏|[+±~<>≈*×x/^=])(?:[改调设].?[到成为至])?$'
  after_inexact: ['左右|上下|前后|以[上下内外后前]|之[间后前内]|[多来几余半倍成后前]|出头|开外|附近|的.{0,3}(?:倍|一半)|[/每]|分之']
  # What may follow a number that has no unit, when its field has one.
  after_bare: ['$|[,;.!?) ]|[吧啊呀哦了的]|就[行好可]|即可|好[吗么不]|行[吗不]|可以|谢']
  # Words that tie a command to a time.
  time:
    - '[今明后昨前]天|[今明昨][早晚日]|[上下本这]个?(?:周|星期|礼拜|月|季度)|[今明去]年|(?:周|星期|礼拜)[一二三四五六日天末]'
    - '[上中下]午|早上|晚上|夜里|凌晨|[上下交换]班(?:[前后时])|[待等过]一?会|稍后|晚点|回头|每[天周月晚]|之[后前]|以[后前]|完.{0,3}后|月[初底]'
  # Words that make a command reach further than, or not as far as, the entity that it names.
  scope: ['(?<![解消清排删移拆去切])除(?![湿尘霜])了?|以外|之外|所有|全部|其他|其它|其余|旁边|隔壁|相邻|[上下]游|后面|前面']
  # Words that any command may hold, and that say nothing about which skill is meant.
  filler:
    - '麻烦|帮忙|一下|现在|马上|立即|立刻|赶紧|直接|谢谢|能不能|能否|可以|好不好|师傅|这个|那个|修改|更改|调整|设置|设定'
    - '[降升提减增][低高小大少加]?[到至为]|[上下]?调[低高]?[到至为成]'
    - '[把将给请帮替我你您能的了吧啊呀哦吗好先从由改调设成为到至掉个]'
  # In a card as it was written: a phrase that says what the skill is not for, and its opening words.
  exclusion: ['但?(?:不适用|不适合|不能用|不可用|不用于|不支持|不包括|不负责)[^，,。；;\n]+']
  not_for: ['^但?(?:不适用于?|不适合|不[能可]?用[于来]|不支持|不包括|不负责|不是|不要用[于来])']
