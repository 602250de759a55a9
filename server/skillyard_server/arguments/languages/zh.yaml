# Everything here is matched against normalized text: half-width, lower case, simplified.
numbers:
  digits: {零: 0, 〇: 0, ○: 0, 一: 1, 幺: 1, 壹: 1, 二: 2, 两: 2, 俩: 2, 贰: 2, 三: 3, 仨: 3, 叁: 3, 四: 4, 肆: 4,
           五: 5, 伍: 5, 六: 6, 陆: 6, 七: 7, 柒: 7, 八: 8, 捌: 8, 九: 9, 玖: 9}
  spoken_digits: {洞: 0, 拐: 7, 勾: 9, 钩: 9}
  powers: {十: 10, 拾: 10, 百: 100, 佰: 100, 千: 1000, 仟: 1000, 万: 10000, 亿: 100000000,
           兆: 1000000000000}

each_period: ['每{}', '每个{}']

# The marks of a code, as they are dictated.
marks: {杠: '-', 横杠: '-', 短杠: '-', 横线: '-', 短横线: '-', 中划线: '-', 减号: '-', 下划线: _, 斜杠: /}

# A second reading that a character has in names, given as a character that sounds so.
read_as: {曾: 增, 单: 善, 解: 谢, 仇: 球, 区: 欧, 查: 渣, 朴: 飘, 乐: 月, 覃: 秦, 翟: 宅, 缪: 妙, 盖: 葛, 长: 常, 重: 虫,
          行: 航, 调: 条, 厦: 夏, 模: 母, 藏: 脏, 传: 赚, 弹: 谈, 薄: 博, 朝: 招, 校: 叫, 卡: 恰, 给: 几, 率: 帅, 都: 督,
          地: 第, 参: 深, 削: 学, 血: 写, 茄: 加, 蛤: 格, 颤: 战, 塞: 色, 壳: 窍, 泊: 博, 轧: 闸, 着: 招, 差: 柴, 会: 快, 便: 片}

# Spellings of each unit in units.yaml.
units:
  celsius: [度, 摄氏度, °c, 度c]
  fahrenheit: [华氏度, °f]
  kelvin: [开尔文]
  rpm: [转, 转/分, 转/分钟, 转每分, 转每分钟, r/min]
  percent: ['%', 个点]
  tenth: [成]
  permille: [‰]
  millisecond: [毫秒]
  second: [秒, 秒钟]
  minute: [分, 分钟]
  quarter_hour: [刻, 刻钟]
  hour: [小时, 个小时, 钟头, 个钟头, 个钟, 钟]
  day: [天, 日, 昼夜]
  week: [周, 星期, 个星期, 礼拜, 个礼拜]
  month: [个月]
  quarter: [个季度]
  year: [年]
  pascal: [帕, 帕斯卡]
  hectopascal: [百帕]
  kilopascal: [千帕]
  megapascal: [兆帕]
  millibar: [毫巴]
  bar: [巴]
  atmosphere: [个大气压]
  micrometre: [微米]
  millimetre: [毫米, 个毫米]
  centimetre: [厘米, 公分]
  metre: [米]
  kilometre: [千米, 公里]
  inch: [英寸]
  foot: [英尺]
  mile: [英里]
  square_metre: [平方米, 平米]
  mu: [亩]
  hectare: [公顷]
  microgram: [微克]
  milligram: [毫克]
  gram: [克]
  jin: [斤]
  kilogram: [千克, 公斤]
  tonne: [吨]
  pound: [磅]
  millilitre: [毫升]
  litre: [升, 公升]
  cubic_metre: [立方米, 立方, 方]
  millilitre_per_minute: [毫升每分钟, 毫升/分钟, 毫升/分]
  litre_per_hour: [升每小时, 升/小时, 升/时]
  litre_per_minute: [升每分钟, 升每分, 升/分钟, 升/分]
  litre_per_second: [升每秒, 升/秒]
  cubic_metre_per_hour: [立方米每小时, 立方每小时, 方每小时, 立方米/小时, 立方米/时, 方/小时, 方/时]
  cubic_metre_per_minute: [立方米每分钟, 立方每分钟, 方每分钟, 立方米/分钟, 立方米/分]
  millimetre_per_second: [毫米每秒, 毫米/秒]
  millimetre_per_minute: [毫米每分钟, 毫米/分钟, 毫米/分]
  metre_per_minute: [米每分钟, 米每分, 米/分钟, 米/分]
  metre_per_second: [米每秒, 米/秒]
  kilometre_per_hour: [公里每小时, 千米每小时, 公里/小时, 千米/小时]
  milliampere: [毫安]
  ampere: [安, 安培]
  millivolt: [毫伏]
  volt: [伏, 伏特]
  kilovolt: [千伏]
  milliwatt: [毫瓦]
  watt: [瓦, 瓦特]
  kilowatt: [千瓦]
  megawatt: [兆瓦]
  watt_hour: [瓦时]
  kilowatt_hour: [千瓦时, 度电, 度]
  hertz: [赫兹, 赫]
  kilohertz: [千赫兹, 千赫]
  megahertz: [兆赫兹, 兆赫]
  newton: [牛顿, 牛]
  kilonewton: [千牛]
  newton_metre: [牛米, 牛·米]
  degree: [度]
  lux: [勒克斯]
  decibel: [分贝]
  yuan: [元, 块, 块钱, 人民币, ¥]
  jiao: [角, 毛, 角钱, 毛钱]
  fen: [分, 分钱]
  dollar: [美元, 美金, 美刀]
  cent: [美分]
  euro: [欧元]
  pound_sterling: [英镑]
  yen: [日元, 日币]
  hong_kong_dollar: [港元, 港币]
  taiwan_dollar: [台币, 新台币]
  singapore_dollar: [新加坡元, 新币]
  australian_dollar: [澳元, 澳币]
  canadian_dollar: [加元, 加币]
  swiss_franc: [瑞士法郎]
  korean_won: [韩元, 韩币]
  rupee: [卢比]
  rouble: [卢布]
  baht: [泰铢]
  dong: [越南盾]
  level: [档, 挡, 级, 层, 楼]
  piece: [个, 件, 只, 台, 条, 行, 张, 份, 项, 名, 位, 人, 部, 辆, 根, 支, 片, 颗, 粒, 块, 本, 枚, 页, 笔, 次, 遍,
          间, 节, 副, 座, 架, 盏, 扇, 头, 匹, 棵, 封, 篇, 首, 家, 款, 种, 道, 轮, 趟, 岁]
  box: [箱, 整箱]
  bag: [袋, 包]
  pallet: [托, 托盘, 个托盘, 栈板, 卡板]
  batch: [批, 批次]
  case: [盒]
  drum: [桶]
  bottle: [瓶]
  can: [罐]
  roll: [卷]
  set: [套]
  group: [组]
  cup: [杯]
  bowl: [碗]
  bundle: [捆]
  basket: [筐]
  pair: [对, 双]
  load: [车次]
  container: [个集装箱, 个货柜]

# Measure words that count single things. They are units only to a skill that counts something.
counters: [床, 板, 把, 人份, 人次, 台次, 尾, 羽, 株, 盆, 例, 剂, 针, 单, 票, 户, 门, 节, 幅, 顶, 艘, 口, 面, 副, 管, 朵, 丸, 贴, 锭, 客, 席, 桌,
           场, 册, 处, 枝, 段, 串, 具, 身, 个人]
# Other measure words. One is a unit to a skill whose card shows it.
other_measures: [盘, 车, 柜, 提, 扎, 笼, 窝, 缸, 锅, 炉, 模, 槽, 壶, 听, 筒, 篮, 屉, 垛, 令, 码, 滴, 晚, 泵, 圈, 步, 格, 平方, 平, 个单位, 单位]
per: [每, /]
# What a contract's unit may be called, where its English name leaves that open.
unit_words:
  box: [箱, 盒]
  case: [箱, 盒]
  carton: [箱, 盒, 条]
  pack: [包, 盒, 袋]
  packet: [包, 袋]
  package: [包, 件]
  sack: [袋, 包]
  barrel: [桶]
  bucket: [桶]
  crate: [筐, 箱]
  tray: [盘, 板, 托]
  pallet: [托, 板]
  reel: [盘, 卷]
  coil: [卷]
  load: [车]
  truckload: [车]
  container: [柜]
  kit: [套]
  cage: [笼]
  drop: [滴]
  night: [晚, 夜]
  yard: [码]
  square_metre: [平方, 平]
  iu: [单位, 个单位]
  time: [次, 遍]
  cycle: [次, 模]
  shot: [模]
  point: [分, 积分]
  floor: [层, 楼]
  mmhg: [毫米汞柱]

# The nouns for what a number measures, by dimension. One of a single character takes the character
# before it as its sort, as the 温 of 水温 and 模温 does.
measures:
  money:
    price: '(?<!总)价(?![值差])格?|价钱|(?:每|(?<=[元块])一)[个件只台箱套斤吨米]'
    amount: '金额|总[价额]|合计|总计|(?<![余差名])额(?![定外度])|费用?'
    discount: '折扣|优惠'
    balance: '余额'
    tax: '税[额金费]?'
  count: {count: '数量|[件个台]数'}
  temperature: {temperature: '温度?'}
  share: {humidity: '湿度', brightness: '亮度', loudness: '音量'}
  pressure: {pressure: '压[力强]|(?<![电变])压(?![力强])'}
  voltage: {voltage: '电压'}
  current: {current: '电流'}
  power: {power: '功率'}
  frequency: {frequency: '频率'}
  flow: {flow: '流量'}
  mass: {weight: '重量|(?<=[毛净皮总单自载])重'}
  length: {length: '长度', width: '宽度?', height: '高度', thickness: '厚度?', depth: '深度', diameter: '(?<=[直内外孔])径', radius: '半径'}

# Regular expressions. A `before` cue ends where a value starts, and an `after` cue starts where
# it ends. U+FFFC stands for a character of a value that has been read already.
patterns:
  # Numbers.
  minus: ['(?:- ?|负的?|零下|(?<![\d.])0下)']
  # Not the 度 of 温度-18.
  before_dash: ['(?:[\d零一二两三四五六七八九十百千万][度转]?|[a-z%\ufffc]) ?(?<![a-z] )(?<!\ufffc )']
  half_before_unit: ['个半(?=小时|钟|星期|礼拜|h)']
  half_after_unit: ['半(?![\d个小天成径自])']
  # Verbs that are spelled like a unit, as in 工单4分给电工.
  no_unit: ['分(?=[给配派发])|转(?=[给交发派办]|[维报检]修|工单|人工)|封(?=[到至锁闭存])|张(?=力)|对(?=[账比象应不吗吧])|双(?=倍)|个(?=钟表|点[位心])|(?<!半)钟(?!头)', '(?<![一二两三四五六七八九十\d])成|(?<=\d\d)成|成(?=[品功交本员套型色绩立都人年不])', '把(?=[它他她这那])|单(?=[独价位号])|管(?=理)|处(?=理)|节(?=[点能假])|场(?=[地景])|客(?=[户人])']
  # After a word that starts like a unit, what shows it to be a label: 80转速调到900.
  after_label: ['[\u3400-\u9fff]{0,3}?(?:[改调设升降提加减].?[到至为成]|[为是:=])|[\d零一二两三四五六七八九十]']
  # Digits as radio operators say them, among other digits.
  spoken_number: ['(?=[零幺一二两三四五六七八九]{0,16}[洞拐勾钩])(?:[零幺一二两三四五六七八九洞拐勾钩]{3,20}|幺[洞拐勾钩]|(?<=[到至为成])[二两三四五六七八九拐][洞拐勾钩])']
  # After these units, a last figure is a decimal: 三十六度五, 一米八, 六成五.
  decimal_unit: ['[度米吨成]']
  before_pace: ['每一?个?(?P<unit>秒钟?|分钟?|小时|[天日周月亩])[^\d,;\ufffc]{0,3}?']
  # The word for what a field counts in, as its label has it: 箱数, 数量(盒).
  # Packaging that often holds one piece, or is one.
  single_pack: ['[瓶卷套双对罐杯碗桶]']
  counted_in: ['[\u3400-\u9fff](?=数量?$)']
  # What says a number by itself, and what stands for 万.
  lone_number: ['(?<![我你咱他她们哥姐爷娘伎])[俩仨]']
  myriad: ['(?<=\d) ?w$']
  # What a question asks for, as in 还有几个 and 用了多少千瓦时.
  asked_amount: ['几']
  before_asked_amount: ['多少']
  dozen: ['打(?![开印包扫折])']
  between_terms: ['又?']
  # What may stand between a measure's noun and its number, before it and after it.
  before_measured: ['(?:[上下]限|阈值|值)?(?:[改调设升降提定][置整定高低]?)?[到至为成是:=]? ?']
  after_measured: ['的|(?=一)']
  # A character before such a noun that names no sort of it: 升温, 目标温度, 单价.
  no_sort: ['[^\u3400-\u9fff]|[把将的给和与按以用再请下我升降加减增调控恒保涨提定标设置改高低前新单金总]']
  currency_field: ['币种|货币']
  # Spellings of money that only follow their number.
  no_money_prefix: ['[元块]|块钱']
  # A unit as a label or a description states it: 金额(元), 单位:分.
  stated_unit: ['(?:(?<=\()|(?<=单位)|(?<=单位[:为是]))[^\s():为是,;.]{1,8}(?=[),;.]|$)']
  # Words with a numeral that counts nothing.
  idiom:
    - '(?<![零〇一二两三四五六七八九十百千万\d])一(?:下|些|点(?![零一二三四五六七八九\d])|起|直|切|定|共|般|样|会|眼|律|并|键|旦|致|览)'
    - '[统唯]一|(?:[上下前]|最?后)一页|一页(?=显示|只?要|放|[\d二两三四五十])|万一(?![千百十])|千万(?=[别不要记])|(?<![二三四五六七八九])十分(?=[感重紧危严抱必])|百分比|多半|半(?:成品|径|自动)'
    - '(?<![\d一二三四五六七八九十百千万])零[件部售食]|[登大着]陆|陆续|队伍|收拾|千斤顶|[征预前]兆|几乎|[三四五六八]角(?=[形带铁阀板尺洲架钢]|螺)|[二三]维|[三四]相|第三方'
    - '(?<![\d零一二两三四五六七八九十百千万第点时])(?:十分(?![钟之后前内的以左吧就])(?=[\u3400-\u9fff])|[二三四]通(?![道电话])|[二三]极管|万[向用能]|[千百]分[尺表]|百[叶合度货科]|十字|一次性|一[体旁边部]分?(?=[化机]|(?<=分))|一方面|一块儿|五金|三文鱼|四季|八宝|千层|二手|[一二三]氧化|四氟|二甲|三聚|[二三]件套|一模一样|一成不变|乱七八糟)'
    # The numeral of a name, before a number: 给张三一个, 李四20件.
    - '(?<![\d一二两三四五六七八九十百几这那每])(?:张三|李四|王五|赵六)(?=[\d一二两俩])|(?<=[\u3400-\u9fff])(?<![零〇幺一二两三四五六七八九十百千万点到至为成])[二三四五六七八九](?=一[个件只台条张份把本箱包]|\d)'
  # What may be no more than "a", as in 建一个工单.
  article: ['一[个件只台条张份次遍项笔批]']
  before_value: ['[到至为成是:=第共] ?']
  after_ordinal: ['[号#]']
  # What may follow a number that has no unit, when its field has one.
  after_bare: ['$|[,;.!?)、\ufffc]| (?![a-z])|[吧啊呀哦了的给和并整]|就[行好可]|即可|好[吗么不]|行[吗不]|可以|[多感]?谢|辛苦|运行|持续|[上下]限|[改换调设][成到为]|[长宽高]', '[呗嘛哈啦噢喔呢呐哟就再先都请帮是]|然后|另外|顺便|还有|以及|原因|理由|因为|麻烦|试试|看看|左右|[~(\u2190-\u2bff\U0001f000-\U0001faff]']
  # 调低200 and 比现在高5度; 调低到200 is exact.
  before_inexact:
    - '(?:[高低快慢大小多少加减增降升涨长短扣]|上调|下调|[上下]浮|往[上下]调?|再调|再|放宽|收紧|延|延[后迟]|推迟|提前|提)[个了]?'
    - '(?:[加减增降升涨高低多少长短]|[上下]调|调[快慢大小]|放宽|收紧)[^到至为成,;\d]{0,12}'
    - '(?:大约|大概|(?<![预合签])约|差不多|将近|接近|(?<!最)近|几|(?<![\u3400-\u9fff])数|[成为到][数上]|乘以?|除以?|每秒钟?|每小时|华氏|[+±≈*×/^]|(?<![\d度转])~|(?<![a-z])x)(?:[改调设].?[到成为至])? ?'
    - '分之|[\d点]e|点|\d:'
  after_inexact:
    - '左右|上下(?!限)|前后|以[内外后前]|之[后前内]|[多来几余半倍成折后前](?![谢账比象应往进方面台品功])|出头|开外|附近|的.{0,3}(?:倍|一半)|[/每^*×]|分之|e[-+]?\d|:\d'
    - '往[上下]|[减扣][去掉]|加上去|降下来|[次平立]方|个百分点'
  before_at_least: ['(?:至少|最少|不[低少小]于|(?<!不)(?:超过|[高大多]于)|[>≥]=?)(?:[改调设].?[到成为至])? ?']
  before_at_most: ['(?:至多|最多|不超过|不[高大多]于|不到|不足|(?<!不)[低少小]于|[<≤]=?)(?:[改调设].?[到成为至])? ?']
  after_at_least: ['及?以上']
  after_at_most: ['及?以下']
  # Words that hold 高, 长 or 加, and ask for no change.
  no_change:
    - '添加|参加|加[工急班入载]|多少|[时班组厂部家队波周]长|短信|升级|最[高低长短](?![于])|[高低](?:优先级|级|风险)'
    - '(?<![调升提降加增拉抬减压放再改缩延])(?:[高低](?:温(?!度)|压(?!力)|速(?!度))|[高长]度)'
    - '(?:加[热湿]|[升降]温)(?=[\d一二两三四五六七八九十半]{1,6}个?(?:分|秒|小时))'
  # Of the `after_inexact` cues, those that stand before a unit and not after one: 十来个.
  before_unit_only: ['[来几余成折]']
  after_count_only: ['[来几余成折多前后]']
  after_exact: ['整(?![个体理齐改机箱批])']
  # Words for a change that are none beside an amount of goods: 毛边太多报废15个.
  complaint: ['(?:太|过|偏|很|有点儿?|比较|超|较|不够|[缺短])[高低多少长短]']
  adding: ['[添投]?加(?!上)']
  before_top: ['(?<![之以提目当])前']
  # The words on both sides of a number that turns pages.
  before_nth_page: ['第 ?']
  after_nth_page: [' ?页']
  before_page_size: ['(?:每|一)页(?:显示|只?要|放)? ?']
  after_page_size: [' ?[条行个项]?']
  before_row_count: ['(?:(?<![之以提目当])前|最[近新]的?|列出|显示|只[要看]|查询?|给我) ?']
  after_row_count: ['(?<![查询我出示看要]一) ?(?:条(?!产?线)|[行项笔张台名]|个(?![月星礼小钟季班]|工作日))']
  before_comparative: ['[调升提降加增拉抬减压放再改缩延]']

  # Changes by an amount. In a card, the words of a skill that sets a value; in a label, those of a
  # field that is itself a change.
  setting: ['设[定置为成到]|[改调][到成为至整节]|修改|更[改新]|变更']
  change_field: ['幅度|[增涨降跌]幅|(?:增|减|增加|减少|增减|调整|调节|变化|变动)[量额]|偏移|步长']
  # Words for a direction. One of a single character stands right before its amount.
  raising:
    - '[调提升抬拉加增打开改设][高大快长多]|调热|(?<![马线早晚])上[调浮升涨]|增[加长]|提升|[往向]上[面边]?再?[调走加提升拉抬涨]?|[调加提升拉]上[去来]?|上[去来]|升[温压]|[提加升增]速|[加增]压|延长'
    - '[加增升提涨补高大快长多]|(?<![加制预])热|\+'
  lowering:
    - '[调降压拉减放打开关改设缩][低小慢短少冷]|(?<![一线查看])下[调浮降]|[往向]下[面边]?再?[调走减降拉压]?|[调减降拉压]下[去来]|调下(?=个?$)|下[去来]|降[温压]|[降减]速|减[压去掉]|扣[除掉]'
    - '[减降扣低小慢短少]|(?<![制预])冷'
  # Directions that as often say how a thing is or what it did. They need a `before_change` cue, or
  # if they are verbs, an `urging_change` one.
  stative_change: ['[高大快长多热低小慢短少冷涨]|上[升涨]|增长|下降']
  urging_change: ['[把将请帮给让]|麻烦']
  # These are directions for a temperature only, and the next for anything but a time.
  warmth: ['[冷热温]']
  pace: ['[快慢速]']
  # The change's own words before its verb, and between that and the amount.
  before_change: ['(?:比(?:现在|当前|目前|原来|原先)的?|在(?:现在|当前|目前|现有|原有|原来)的?基础上)?再?(?:给它)?(?:稍微)?再?']
  change_link: ['(?:一下)?个? ?']
  after_a_little: ['一点点?儿?|一?些|(?<![快多])点儿?']
  after_change: ['[上下][去来]|试试|看看']
  # Between a verb and a number, these make it the new value: 调低到800.
  new_value: ['[到至为成=]']
  # Words that leave a change with no one meaning: another base, a rate, a bound, a report.
  unclear_change: ['(?<![配占分速])比(?![例率重])|基础|每|了(?![,;])|(?<![超不])过|已|刚']
  rough: ['大约|大概|差不多|将近|接近|至[少多]|最[少多]|不?(?:超过|[高低大小多少]于)']
  # Words that say that a number is some change, though not which.
  before_some_change: ['[高低快慢大小多少加减增降升涨长短扣再±*×]|[上下][调浮]|往[上下]|放宽|收紧|[延推]迟|提前|乘|除以']
  after_some_change: ['倍|的.{0,3}(?:倍|一半)|往[上下]|[减扣][去掉]|加上去|降下来|个百分点']
  after_points: ['个?百分点|(?<=个)点']
  after_times: ['倍']
  # 调到原来的80%.
  before_share_of: ['(?:[改调设降升提减增加].?[到成为至])?(?:现在|当前|目前|原来|原先)的?']
  halving: ['减半|(?:[调降减][低小慢少]?|下调|砍掉?)个?一半|(?:[改调设降减].?[到成为至])(?:现在|当前|目前|原来|原先)的?一半']
  doubling: ['翻个?一?[倍番]|加倍|(?:[调提升加增][高大快加]?|上调)个?一倍']

  # Lists of items with amounts. A joint is no change by an amount, and × multiplies nothing.
  line_joint: ['(?<=[\ufffc,;、\d个件箱袋包桶斤克吨升半a-z])(?:再加上?|再(?=[来要领\d\ufffc])|[外另还]加|另外再?加|加上?|\+)|(?<=\ufffc) ?[x×*]|[x×*](?= ?\ufffc)']
  between_lines: ['[、和与及跟+]|还有|另外|[再外另还]加']
  pause: ['[,;]']
  each: ['各自?|一样(?=[来要领])|每[种样款]都?|都(?=[是要领来拿发出])']
  respectively: ['分别|依次']
  before_line_amount: ['(?:再[来要]|还要|再加上?|[外另还]加|加上|各自?|分别[是为]?|[x×*:]) ?']
  after_line_amount: ['的| ?[x×*]|,?(?:再[来要]|还要|再加上?|[外另还]加|加上)']
  # In an entity table: a cell such as 25公斤/箱, and what a column 每箱重量 has beside the word 箱.
  size_in_cell: ['^(.{1,24}?) ?(?:/|每| per )([^\d/]{1,12})']
  unit_column: ['(?:计量|基本|库存)?单位']
  size_column: ['^每|(?<=.)(?:净?重量?|净含量|数量|规格?|装量?|容量)$']

  # Two values in a row.
  range: [' ?(?:[到至~]|-{1,2}) ?']
  list: [' ?(?:[、,和与及跟]|以及|还有) ?']
  replacing: [',?(?:[改调设降升提增减变换加切推延挪移][^,;\d]{0,2}?)[到成为至] ?']
  to: [',?[到成为至]']
  before_old_value: ['从|由|原来[是的]?|原先是?|现在是|目前是']
  before_source: ['从|由|自']
  before_destination: ['[到至往给向]']

  # Labels.
  before_trailing_label: ['的|作为']
  before_label: ['并?且?[把将]?']
  before_bare_label: ['^|[,; ]']
  label_link: [' ?(?:[:=]|(?:[改设换填写调][置定]?)?[为成]|[改调设]到|是(?!多少|什么|否|不是|谁|哪)|叫做?|填写?|写上?)[: ]{0,2}']
  # After these, the label was only a noun of the sentence.
  after_noun: ['[给到的吗呢吧了和与里中]|一下|[是有]?(?:多少|什么|哪|谁)|[改调查看]|记录|信息']
  unread_value: [' ?[^,;.!?\ufffc ][^,;.!?\ufffc]{0,23}(?=[,;.!?]|$)']
  no_label: ['设[定置]|目标|新的|要的|[的是]\S|\S的']
  because: ['因为|由于']

  # What a field's name or label says about it.
  id_field: ['(?<![信型账帐符句])号码?$|编[码号]$|[条代]码$']
  id_suffix: ['(?:编[号码]|号码?)$']
  target_field: ['(?:设备|机器|机台|产线|生产线|车间|区域|仓库|库区|房间|对象|工位)(?:列表|名称?)?$']
  # How a card's name or description opens, if its skill only writes something down.
  new_record: ['(?:新[增建]|创建|添加|登记)[^,;.]{0,6}(?:(?<!名)单|记录)(?=$|[,;.])']
  category_field: ['(?:状态|类型|类别|分类)$']
  prose_field: ['备注|原因|理由|描述|内容|说明|留言|消息|意见|现象|正文|详情|结论']
  reason_field: ['原因|理由|事由']
  fault_field: ['故障|症状|问题|异常|情况|事由']
  message_field: ['内容|留言|消息|正文|笔记|备忘|备注']
  start_field: ['下限|最[低小少]|开始|起始']
  end_field: ['上限|最[高大多]|结束|截[止至]|终止|期限|到期']
  source_field: ['来?源|起点|出发|[调转]出']
  destination_field: ['目[标的]|终点|到达|[调转]入']
  threshold_field: ['阈值|门限']
  delay_field: ['延[时迟]|倒计时']
  switch_field: ['^(?:是否)?(?:开关|启用|开启|打开)(?:状态)?$']
  named_unit: ['(?:(?<=\()|(?<=单位)|(?<=单位[:为是]))[^\s():为是,]{1,8}(?=\)|$)', '(?:分钟|小时|毫秒|秒|天)(?=数$)']

  # Ids.
  before_id: ['(?:编号|号码?)?[是为:#]? ?']
  phone: ['电话|手机']
  after_id: ['号']
  code_after: ['[、和与及跟] ?(?P<figures>[0-9]{3,24}+)(?![a-z-]|\.\d)']
  # Words whose numeral is not the last of a dictated code.
  after_code: ['一[下共直起定]']
  # Of the `after_inexact` cues, those that after an id more likely open the next word.
  after_round: ['[多来几余半倍成折]']
  # 第6条告警.
  nth_thing: ['第(?P<number>[0-9]{1,9}|[一二三四五六七八九十百]{1,5})[条个张项笔号]']
  before_no_id: ['[前后第近]']
  after_date_number: ['[月点:]']
  iso_date: ['\d{4}-\d\d?-\d\d?(?:t\d\d)?']
  # A name with digits that a card may use for its subject.
  term: ['[a-z]+-?[\d.]+[a-z]*']

  # Choices.
  # A member that says by which period to sum. It is also said in the ways of `each_period`.
  grain: ['[按每]个?(?P<period>小时|星期|季度|[天日周月季年])']
  no_choice: ['[调升降提过太偏最很][高低大小快慢]|[高低大小]于|[高低][温压]|中[午心间]|[其集]中|[大小]概|小时']
  before_excluded: ['(?<![解消清排删移拆去切])除了?|除[去掉]|排除|不含|不包[括含]|不要|不看|非']
  item_before: ['(?<![\d.,a-z-])(?:\d{1,6}|[零一二两三四五六七八九十]{1,4})[号#]?[、,和与及跟到至~] ?', '(?<=,)(?<!\d{3},)\d{1,2}[号#]?[、,和与及跟] ?']
  numbers_only: ['(?:就?是|那?就)?(?:(?:\d{1,6}|[零幺一二两三四五六七八九十百]{1,6})(?![\d零幺一二两三四五六七八九十百])[号#]?(?:[、,和与 ]| and )?){1,32}(?:那[台个])?[吧啊的]?[.!]?']

  # Booleans. `with` and `verb` cues stand before the label.
  switch_affix: ['^是否|^(?:是否)?(?:需要|包含|包括|启用|开启|打开|允许|使用|附?带|要)|开关(?:状态)?$']
  switch_gap: ['(?:一下)?[\ufffc的]*']
  with_on: ['需?要|附?带上?|包?含|包括|加上|允许|使?用']
  with_off: ['(?:不|无|别|没有?)[需要用必]{0,2}(?:附?带|包?含|包括|加|允许|使用)?|非|免|去掉|取消|禁止']
  verb_on: ['打开|开启|启用|启动|(?<![离公展召])开(?![关始单发票会])']
  verb_off: ['关[闭掉上]|停用|禁用|停[止掉]|(?<![开相有无机网])关(?![于联键系注])']
  after_on: ['(?:功能|开关)?(?:[设改调][置]?[为成到]|[:=为])? ?(?:打开|开启|启用|开着?|开起来|是|要|true|on)(?=一下|[吧了]?(?:[,;.!]|$))']
  after_off: ['(?:功能|开关)?(?:[设改调][置]?[为成到]|[:=为]|就)? ?(?:关[闭掉上]?|停[用掉]|禁用|取消|去掉|否|不[要用需]要?|false|off)(?=一下|[吧了]?(?:[,;.!]|$))']
  after_negated: ['[就先也]?(?:[不别没]|算了|免了)']
  negation: ['[不别没勿]|无需']
  switch_scope: ['[,;并且但和]']
  # {yes}, {no} and {please} are the SDK's `words`. 嗯 alone sets no switch.
  answer_on: ['(?:嗯,?){0,2}(?:(?:{yes}|需?要的|有|带|包含|打开|开启?|启用)[吧啊,]?){1,3}']
  answer_off: ['(?:(?:{no}|不带|不包含|没有|无需?|关[闭掉]?|停用|禁用)了?[吧啊,]?){1,3}']

  # A period in letters, which pulls a Chinese sentence away from its cards.
  period_code: ['(?<![a-z0-9-])(?:fy ?\d{2,4} ?(?:q[1-4]|h[12])?|(?:20\d\d ?)?q[1-4])(?![a-z0-9号#-]) ?']
  # Around the phrases of times/.
  time_glue: ['的|从|,?自|那天的?|那个']
  before_range: ['自?从|自|由']
  after_period: ['之间|期间|[这那]段时间|[当那]一?天|这一?天']
  top: ['前(?:\d{1,3}(?!\d)|[一二两三四五六七八九十百]{1,3}+|几)(?![号日点天周月年:]|个?(?:月|小时|星期|季))']
  # What a shift's name is without, and what is too common a word to name one alone.
  shift_affix: ['班次?$']
  no_shift_name: ['.?|白天|[上下]午|[早晚]上']
  shift_field: ['^班[次别制]?$']
  time_range: [' ?(?:~|-{1,2}) ?|(?:起|开始)?,?(?:一直|截)?(?:[到至]|截止到?)|迄']
  owning: ['的']
  sentence_end: ['[吧啊]?[.!]?$']
  time_and: ['[和与跟]']
  after_between: ['之?间']
  before_vague_time: ['大约|大概|差不多|将近|接近|每个?|除了?|[晚早]于|不是']
  after_vague_time: ['左右|前后|附近|[之以]?后(?![台勤端])|[初底末](?![始盘板])|(?<=[点分])多(?!少)|(?<=月)中(?![心控])|以外|、?[一二三四五六](?=$|[、和,;的])']
  before_since: ['自从']
  after_since: ['以来|起(?![重草来])|开始']
  before_until: ['截[至止]到?|最[迟晚]|不晚于|直到']
  after_until: ['为止|截止']
  after_deadline: ['[之以]?前(?![台端往])']
  # 查下周三 is 查下 and 周三, or 查 and 下周三.
  glance: ['(?<=[查看搜找问])下(?![个下午一])']
  # Words that make 从周三到周五 an old and a new date.
  moving: ['[改挪换]|推迟|延期|提前']
  # In a card or a label, words that say whether 周五 is the last or the next.
  looks_back: ['历史|记录|日志|报表|导出|统计|补录|登记|产量|销[量售]|告警|报警|过去', '(?<![质音雨容余数重变测])量|(?<![汇概利税频功])率|(?<![余名金限])额(?![定外度])|[能电水气油]耗|次数|人次|工时|汇总|业绩|流水|营收|收入|排[名行]']
  takes_note: ['报销|补录|登记|记录一|上报|录入|导出']
  looks_ahead: ['计划|预[约订定报测]|安排|提醒|排[班产期程]|日程|截止|到期|未来']

  # Words that tie a command to a time, and that the grammar in times/ does not read.
  time:
    - '[上下交换]班(?:[前后时])|[待等过]一?会|稍后|晚点|回头|之[后前]|以[后前]|完.{0,3}后'
  # Words that make a command reach further than, or not as far as, the entity that it names.
  scope: ['(?<![解消清排删移拆去切])除(?![湿尘霜])了?|以外|之外|其他|其它|其余|旁边|隔壁|相邻|[上下]游|后面|前面']
  all: ['所有|全部']
  # Words that any command may hold, and that say nothing about which skill is meant.
  filler:
    - '麻烦|帮忙|一下|现在|紧急|尽快|马上|立即|立刻|赶紧|直接|谢谢|能不能|能否|可以|好不好|师傅|这个|那个|修改|更改|调整|设置|设定'
    - '[降升提减增][低高小大少加]?[到至为]|[上下]?调[低高]?[到至为成]'
    - '[把将给请帮替我你您能的了吧啊呀哦吗好先从由改调设成为到至掉个]'
  # In a card as it was written: a phrase that says what the skill is not for, and its opening words.
  exclusion: ['但?(?:不适用|不适合|不能用|不可用|不用于|不支持|不包括|不负责)[^，,。；;\n]+']
  not_for: ['^但?(?:不适用于?|不适合|不[能可]?用[于来]|不支持|不包括|不负责|不是|不要用[于来])']

  # The grammar of a command. What these do not name has to be the card's own wording.
  # Words that may open one: those that ask for something, and those that only hurry it.
  asking: ['请你?(?![假求示教])|{please}']
  hurrying: ['现在|马上|立即|立刻|赶紧|赶快|尽快|快点|直接|先|再|(?:师傅|你好|您好|好的?|嗯)[,!]']
  addressee: ['[你您]']
  # What these ask directly is whoever is to do it: 请二车间停机.
  inviting: ['请|麻烦|劳驾']
  # What puts the object before the verb, and what puts the thing that it is done for there.
  before_object: ['[把将]']
  before_beneficiary: ['[给为替]']
  # What may follow the verb. The first kind asks for something, too.
  softening: ['一下|下(?![\u3400-\u9fff])']
  completing: ['掉|起来']
  # What no verb of a card's own holds.
  no_verb: ['[我你他她它的了着过是有在到至为成给从让叫]|发现|出现|检测']
  # Beside these, the word is no verb of a command: 锁定的参数, 参数的锁定.
  beside_no_verb: ['的']
  # What may end a command whose object came first: 把告警确认了.
  getting_done: ['了']
  urging: ['吧']
  signing_off: ['[啊呀哦哈.!~,;]|谢谢[你您]?|多谢']
  # What stands for a target that is still to be found, or asked for.
  pronoun: ['(?<!其)它(?!们)']
  # What says a value's role.
  role_to: ['[到至为成给往向]']
  role_from: ['[从由]']
  # These say the role of an amount (设在800, in 10 minutes), and only attach any other value.
  preposition: ['在']
  determiner: ['的|[这那一][个台张条项件次]|(?<![\d一二两三四五六七八九十])个']
  # Verbs that give a value, as the groups `set` and `change` do, once it follows 到 or 成.
  # Without that, each means only itself.
  moving_to: ['[调提升降拉][高低]|调[大小快慢]|[上下]调|[增加]大|增加|提升|减[小少]|切换|[升降加减提换定]']
  # Verbs that also say what happened by itself, or how a thing is: 转速降到800, 告警恢复.
  by_itself: ['[提升降][高低]|[增加]大|增加|提升|减[小少]|切换|[升降加减换开关停]|开启|启用|启动|关闭|停用|禁用|停止|暂停|挂起|中止|恢复|继续|锁定|锁住|上锁|冻结|解锁|解冻|解除|取消|撤销|消除|清除|更新|完成|收到|[减提]速|重启|复位']
  # The words of a look-up.
  looking_up: ['查[询看查]?|看看?|一?下|现在|当前|目前|[是有]?多少度?|怎么样|\?']

  # Guesses: words that are no part of a value. A particle is none only at a value's edge.
  function_word:
    - '[帮给替为教]我们?|告诉我?|请问|麻烦你?|帮忙|谢谢|你好|我们|我是说|[我你您](?:想要?|需?要|能|会|可以|知道)|想要|需要|能不能|能否|可不可以|可以|好不好|是不是|有没有|是否|知道'
    - '查[询找看查]|搜[索搜]|[查搜找看问听说讲读放]一?下|(?<=[译换改调设转变])成|[会能](?=[下有不用做])|一[下个些首部段篇封条本]|看看|听听|找找|找到|播放|打开|[来写放讲][首个段点]|开启|关[闭掉上]|设置|执行|推荐|介绍|解释|显示|关于|有关|相关'
    - '(?:怎么样?|怎样|如何|咋样?)[办做说写走]?|为什么|(?:什么样?|啥)(?:意思)?|多少|多久|最新|哪[个些里儿]?|这[个些首部只封条里是]|那[个些首部只里就]|所有|全部|任何|现在|目前|当前|马上|赶紧|然后|还有|以及|应该|正在|一共|属于|[的吗呢吧呀啊嘛哦]'
  opening_particle: ['[请把将给帮我你您想要查搜找看听说讲来去从到至在是有和与及跟向了就那再也都还让放做买定]']
  closing_particle: ['[了是有在到至去和与及跟给我你您要该也还就吗么不呗啦哈下个听看说做谁几买]']
  # A closing particle that a remark or a message keeps: 插座烧了.
  after_statement: ['了(?![\u3400-\u9fff])']
  # A lone character that comes off a value and is no part of it: it opens the request, as the 查 of
  # 帮我查 does, or it counts things.
  before_whole_value: ['^(?:[请我你您想要]|帮忙?|给|麻烦|能不能|可以){0,6}.', '[\d一两二三四五六七八九十]把']
  inside_words: ['·']
  leading_gap: ['(?:名称|名字|名|编号|号)?(?:[:=为是叫]|叫做|[设改][置定]?[为成到])?[:"''「《]{0,2}']
  trailing_gap: ['["''」》]?(?:的|这[个首部只]|[个位名张间条件份台])?']
  near_gap: ['[\u3400-\u9fff]{1,4}']
  item_gap: ['["''」》]?(?:[、,和与及跟]|以及|还有)+[个件份张杯瓶根条台]?["''「《]?']
  before_place: ['[在去到从至往]']
  before_person: ['[给跟找]']
  unit_field: ['单位$|币种$']
  figure: ['-?[\d零一二两三四五六七八九十百][\d.,零一二两三四五六七八九十百千万点]*']
  before_query: ['关于|有关|搜索?一?下?']
  before_name: ['叫做?|名为|名叫']
  before_start_value: ['[从自由]']
  before_end_value: ['[到至往去飞成]']
  after_start_value: ['[到至去飞]|出发|[开飞]往']
  between_places: ['[开飞]往|[到至去飞往]|出发']
  numeral_word: ['[一二三四五六七八九十百千万][\u3400-\u9fff]?']
  main_field: ['名称|名字|标题']
  before_denied: ['(?:[不别没无非勿]|除了|关闭|关掉|取消)[^,;.!?]{0,4}']
  negative_name: ['不|禁|排除|跳过|忽略']
  after_count: ['(?<=[人位名])|人']
  heads: ['人数|位数']
  money: ['[¥元]|块钱']
  money_field: ['金额|价格|费用|预算']
  after_attribute: ['的']
  before_rough: ['大约|大概|差不多|将近|不到|超过']
  after_rough: ['左右|多|以[上下内]']

  # What a field holds, by its name or by the opening of its description. See guesses/hints.py.
  email_role: ['邮箱(?:地址)?$|邮件地址$']
  url_role: ['网址$|链接$|域名$']
  path_role: ['路径$|文件名$|目录$']
  phone_role: ['(?:电话|手机)(?:号码?)?$']
  version_role: ['版本号?$']
  count_role: ['(?:数量|[人个件次间张份条]数)$']
  code_role: ['标识符?$']
  moment_role: ['时间$']
  date_role: ['日期$']
  clock_role: ['时刻$']
  place_role: ['(?:城市|地点|地址|位置|地区|区域|国家|省份|[的发在]地|[起终]点|[发达车]站|机场|房间)(?:名称?)?$']
  person_role: ['(?:姓名|人名|[系件收责请]人|作者|歌手|演员|导演|用户|客户|员工|访客|客人|[人成]员)(?:名称?)?$']
  query_role: ['关键[词字]$|[索询][词语]$|主题$|词语$']
  remark_role: ['备注|原因|理由|说明$|描述$|意见$']
  message_role: ['(?:内容|消息|文本|正文|问题|留言|句子)$']
  name_role: ['(?:名称?|名字|标题)$']
  start_side: ['出发|起[点始]|开始|入住|来?源|始发']
  end_side: ['目[的标]|到达|终点|结束|截[止至]|返[程回]|退房|离店']
  description_aside: ['[;(]|,?(?:例如|比如|如:|格式|默认)|,如']
  before_samples: ['(?:例如|比如|(?<=[,(])如(?!果)|可选值?[有为]?):?']
  sample_joint: ['[、,或/]']
  samples_end: ['等']
  described_unit: ['(?:(?<=单位)|(?<=单位[:为是]))[^\s():为是,;.]{1,6}|(?<=以)[^\s以]{1,4}(?=为单位)']
  gloss_link: ['[''"]?(?:表示|代表|为|[-(])']
  gloss_end: ['[、或]']

# Verbs with which a command can be given. Those of a group stand for each other, in any language.
# A card adds its own by an example that is plainly a command: 吹扫1号罐, 把1号罐吹扫一下.
verbs:
  set: [设, 设置, 设定]
  change: [改, 调, 修改, 更改, 变更, 调整, 调节, 更新]
  'on': [开, 打开, 开启, 启用]
  'off': [关, 关闭, 关掉, 关上, 停用, 禁用]
  start: [启动]
  stop: [停, 停止]
  pause: [暂停, 挂起]
  resume: [恢复, 继续]
  restart: [重启]
  reset: [重置, 复位]
  finish: [完成]
  lock: [锁, 锁定, 锁住, 锁上, 上锁, 加锁, 冻结]
  unlock: [解锁, 解冻]
  mute: [屏蔽, 静音, 消音]
  cancel: [取消, 解除, 撤销]
  clear: [消除, 清除]
  delete: [删, 删除, 移除]
  create: [建, 新建, 创建]
  add: [添加, 新增]
  acknowledge: [确认]
  receive: [收到]
  mark: [标记, 标注]
  assign: [派, 指派, 分派, 分配, 交, 转交, 转]
  dispatch: [派工]
  book: [约, 订, 预约, 预订, 预定]
  arrange: [安排]
  postpone: [延期, 推迟, 顺延]
  expedite: [加急]
  reopen: [重开, 重新打开, 重新开启]
  rework: [返修, 返工]
  choose: [选, 选择, 选用]
  load: [加载, 载入, 下发]
  record: [登记, 录入]
  submit: [提交, 上报]
  report: [报修]
  send: [发, 发送, 发布]
  print: [打印]
  lend: [借, 借出]
  return: [归还]
  issue: [领, 领用, 领取]
  transfer: [调拨]
  slow: [降速, 减速]
  hasten: [提速]

# Words for what an enum's members commonly mean. A member, or the words that its description has for
# it, may be any of a group, in any language. A Chinese word here has two characters.
meanings:
  add: [添加, 新增, 新建, 创建, 加入]
  delete: [删除, 删掉, 移除, 去掉]
  update: [修改, 更新, 更改, 编辑]
  complete: [完成, 做完]
  start: [开始, 启动]
  stop: [停止, 停下]
  pause: [暂停]
  resume: [继续, 恢复]
  'on': [打开, 开启, 启用]
  'off': [关闭, 关掉, 停用]
  open: [打开, 开启]
  close: [关闭, 关上]
  up: [调高, 调大, 增大, 提高]
  down: [调低, 调小, 减小, 降低]
  buy: [购买, 买入]
  sell: [出售, 卖出]
  rent: [租赁, 出租, 租房]
  asc: [升序]
  desc: [降序, 倒序]
  medium: [中等]
  urgent: [紧急, 加急]
  cheap: [便宜]
  day: [每天, 每日, 按天]
  week: [每周, 按周]
  month: [每月, 按月]
  quarter: [季度]
  year: [每年, 按年, 年度]
  celsius: [摄氏]
  fahrenheit: [华氏]
  male: [男性]
  female: [女性]
  music: [音乐]
  en: [英语, 英文]
  zh: [中文, 汉语]
  es: [西语]
  fr: [法语, 法文]
  de: [德语, 德文]
  ja: [日语, 日文]
  ko: [韩语, 韩文]
  ru: [俄语, 俄文]
  usd: [美元, 美金]
  eur: [欧元]
  gbp: [英镑]
  jpy: [日元]
