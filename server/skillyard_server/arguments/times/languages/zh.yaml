# The smallest parts of a time. Each rule is a pattern, then the slots that it always fills.
# In a pattern, <name> stands for a fragment or for any word of a table, and <slot=name> also puts
# its value in the slot. atoms.py lists the slots, and says what `needs` means.
script: '[\u3400-\u9fff]'

tables:
  weekday: {一: 0, 二: 1, 三: 2, 四: 3, 五: 4, 六: 5, 日: 6, 天: 6, '1': 0, '2': 1, '3': 2, '4': 3, '5': 4, '6': 5, '7': 6}
  away: {上上上: -3, 上上: -2, 上: -1, 上一: -1, 本: 0, 这: 0, 这一: 0, 下: 1, 下一: 1, 下下: 2, 下下下: 3}
  day_shift: {大大前: -4, 大前: -3, 前: -2, 昨: -1, 今: 0, 明: 1, 后: 2, 大后: 3, 大大后: 4}
  near_day: {昨: -1, 今: 0, 明: 1}
  year_shift: {大前: -3, 前: -2, 去: -1, 上: -1, 上一: -1, 今: 0, 本: 0, 明: 1, 来: 1, 下: 1, 下一: 1, 后: 2, 大后: 3}
  period: {凌晨: dawn, 清晨: early, 早晨: early, 早上: early, 一早: early, 早间: early, 上午: morning, 中午: noon,
           正午: noon, 下午: afternoon, 午后: afternoon, 傍晚: evening, 晚上: evening, 晚间: evening, 夜里: evening,
           夜间: evening, 夜晚: evening, 深夜: evening, 半夜: evening, 午夜: evening}
  short_period: {早: early, 晨: early, 晚: evening, 夜: evening}
  meridiem: {am: am, pm: pm}
  clock_part: {半: 30, 一刻: 15, 三刻: 45}
  half: {上: 1, 前: 1, 下: 2, 后: 2}
  third: {上: 1, 中: 2, 下: 3}
  brink: {初: -1, 底: 1, 末: 1, 尾: 1}
  scale: {月: months, 年: years, 季: quarters, 季度: quarters}

# Words for a shift, each with the first and the last hour at which such a shift starts.
usual_shifts: {白班: [5, 10], 日班: [5, 10], 白天班: [5, 10], 早班: [3, 10], 上午班: [3, 10], 中班: [11, 16], 午班: [11, 16],
               下午班: [11, 16], 晚班: [17, 24], 夜班: [17, 26], 通宵班: [19, 26], 小夜班: [15, 19], 前夜班: [15, 19],
               大夜班: [21, 26], 后夜班: [21, 26], 深夜班: [21, 26]}
shift_forms: ['{}班']
any_shift: [班, 班次]
fiscal: [财, 财政, 财务, 会计]

fragments:
  figure: '[\d零〇一二两三四五六七八九十百千廿卅]'
  small: '(?:\d{1,2}|[一二三四五六七八九]?十[一二三四五六七八九]?|[廿卅][一二三四五六七八九]?|[零〇]?[一二两三四五六七八九]|[零〇])'
  # Not the tail of a longer number. The 三 of 周三 is none.
  first: '(?:(?<![\d.零〇一二两三四五六七八九十百千万])|(?<=[周期拜][一二三四五六]))'
  year: '(?:[12]\d{3}|[一二][零〇○一二三四五六七八九]{3})'
  short_year: '(?:\d\d|[零〇一二九][零〇一二三四五六七八九])'
  week: '(?:周|星期|礼拜)'
  # Not the 下 of 查一下周三, or the 本 of 成本月报, though 生成本月 has a month.
  alone: '(?!(?<=[^周期拜]一)下|(?<=^一)下|(?<=[马早晚加以线])上|(?<=[成版日样文基])(?<![生完改换设调形做变达]成)本|(?<=[目之以提当此])前|(?<=[然之以最稍])后|(?<=[说证声注表发])明|(?<=[过失])去|(?<=[以近未原])来|(?<=[如至])今)'
  term: '(?>(?:\d{1,3}(?:\.\d{1,3})?|[零一二两三四五六七八九十百半几数]{1,6})多?(?:个[半多]?)?<time_unit>)半?'
  span: '<term>(?:又?<term>){0,4}'
  # Not 夜班车, or the 班 of 班长.
  shift_end: '(?:(?:班次|(?<=班)次)(?![品数日])|(?![车长组级]|.?[火汽]车|飞机|地铁|高铁|公交|航班))'

# These have the site's own words: <shift>, and the tables `any_shift` and `fiscal`.
site_rules:
  - ['<first>(?<![a-z])<shift=shift><shift_end>', {needs: field}]
  - ['<alone><days=near_day><shift=shift><shift_end>']
  - ['<alone><shifts=away>(?:个|(?<=[一本这]))<shift=shift><shift_end>', {needs: field}]
  - ['<alone>(?![上下]班(?!次)|这?一班人)<shifts=away>个?<shift=any_shift><shift_end>', {needs: field}]
  - ['<alone>前一?个?(?<!前)<shift=any_shift><shift_end>', {shifts: -1, needs: field}]
  - ['(?:当前|现在|目前)的?(?:这一?个?)?<shift=any_shift><shift_end>', {shifts: 0, needs: field}]
  - ['当<shift=any_shift><shift_end>', {shifts: 0, on_duty: 1, needs: field}]
  - ['[接开]<shift=any_shift>(?=以来|到现在|至今)', {shifts: 0, needs: field}]
  - ['(?<=[晚夜上午晨里])(?:的|的?那一?个?)<shift=any_shift><shift_end>', {needs: company}]
  - ['<fiscal=fiscal>年度?', {needs: field}]
  - ['<alone><years=year_shift>个?<fiscal=fiscal>年度?', {needs: field}]
  - ['(?:这一?个?|当前)<fiscal=fiscal>年度?', {years: 0, needs: field}]
  - ['<first>(?:<year=year>|<year=short_year>)年?<fiscal=fiscal>年度?', {needs: field}]
  - ['<half=half>半<fiscal=fiscal>年', {needs: field}]
  - ['第?<quarter=small>个?<fiscal=fiscal>季度?', {needs: field}]
  - ['<alone><quarters=away>个?<fiscal=fiscal>季度?', {needs: field}]

rules:
  # Years, and their parts.
  - ['<first><year=year>年度?']
  - ['<first><year=short_year>年(?=<small>月|第?[一二三四1-4]季度|[上下]半年)']
  - ['<first>(?=[0零〇]|[一二九][零〇一二三四五六七八九])<year=short_year>年', {needs: field}]
  - ['<first><figure>{1,4}年(?=<small>月)|(?<![单多公美日欧])元年', {vague: 1}]
  - ['<first><year=year><free>', {needs: no_numbers}]
  - ['<alone>(?![今本])<years_off=year_shift>年(?=的?(?:今[天日]|[本这]一?个?[月周季]))']
  - ['<alone><years=year_shift>个?年度?']
  - ['全年', {whole_year: 1, needs: field}]
  - ['<half=half>半年']
  - ['第?<quarter=small>季度|第<quarter=small>个季度']
  - ['q<quarter=small>(?![\da-z])', {needs: field}]
  - ['<alone><quarters=away>个?季度?']
  - ['当季度?', {quarters: 0}]
  - ['<alone>前<through=small>季度', {quarter: 1}]
  - ['<alone><years_off=year_shift>年度?的?同一?时?期', {needs: field}]
  - ['<alone><years_off=year_shift>年的?同一?个?月份?', {months: 0, needs: field}]
  - ['<alone><years_off=year_shift>年的?同一?个?季度?', {quarters: 0, needs: field}]
  - ['<alone><years_off=year_shift>年的?同一?[天日]', {days: 0, needs: field}]
  - ['<alone><months_off=away>个?月的?同一?时?期', {needs: field}]
  - ['<alone><weeks_off=away>个?<week>的?同一?时?期', {needs: field}]
  - ['<alone><days_off=day_shift>[天日]的?同一?时?期', {needs: field}]
  # The ends of a period.
  - ['<of=scale><brink=brink>(?![始级步盘板座层部料薪款端])', {needs: field}]
  - ['(?<=[月年季度份])<brink=brink>(?![始级步盘板座层部料薪款端])', {needs: company}]
  - ['(?<=初)(?:以来|起|开始)(?!,?(?:一直)?[到至])', {so_far: 1, needs: company}]
  - ['(?:(?<=[月周年度份期拜])|(?<=[月周年度份期拜]的))第<nth_day=small>[天日]', {needs: field}]
  - ['(?<=[天日号一二三四五六])(?:一整?|整|全)天(?![之以]?[前后内])|(?<=[周月年期拜])(?:一?整|全)个?[周月]|整个(?=[上本这下去今]|<small>月)', {whole: 1, needs: company}]
  # Months and days.
  - ['<first><month=small>月份?']
  - ['<first><month=small>月份?的?<day=small>(?:[日号]|(?!<figure>|[点:时]|个|周)<free>)']
  - ['<first><month=small>[./-]<day=small>[日号]']
  - ['<first><month=small>[./]<day=small>(?![./]\d)<free>', {needs: no_numbers}]
  - ['<first><month=small>/<day=small>(?![./]\d)<free>', {needs: field}]
  - ['<alone><months=away>个?月份?']
  - ['当月', {months: 0}]
  - ['<third=third>旬']
  - ['<alone>(?=[上下])<fortnight=half>半个?月', {needs: field}]
  - ['<first><day=small>[日号]', {needs: company}]
  # Elsewhere the 3号 of 3号压机 would be a day.
  - ['(?<=[在到至定约从于是为成排])<day=small>[日号](?![机线炉泵楼库仓门车])', {needs: field}]
  - ['<first><day=small>(?:日|号(?=$|[,;.!?\ufffc的到至前之那当吧做起给把安]|再|保养|[检维]修))', {needs: field}]
  - ['<first>(?<![给把将第a-z#-])<day=small>号(?![a-z]|[\u3400-\u9fff]{0,3}[机线炉泵楼库仓门车台床房室柜罐位桌棚池井塔站口箱座厅店窗枪阀区栋舍塘田槽釜间厂场馆道梯模包袋])', {needs: no_numbers}]
  - ['<alone><days=day_shift>(?:天|儿个?|(?<=[昨今明])个)']
  - ['<alone><days=near_day>日']
  - ['<alone>本日', {days: 0}]
  - ['<alone><days=near_day><period=short_period>[上间里]?']
  - ['元旦节?', {month: 1, day: 1}]
  - ['圣诞节?', {month: 12, day: 25}]
  # Weeks.
  - ['<alone><weeks=away>个?<week>(?![期围边转])']
  - ['<alone><weeks=away>个?<week><weekday=weekday>(?!(?<=\d)[\d点:号]|(?<=一)[共周]|(?<=[天日])[气志报产均])']
  - ['<week><weekday=weekday>(?!(?<=\d)[\d点:号]|(?<=一)[次鸣帆凡航诺楠]|(?<=天)[宇佑翔赐])']
  - ['<alone><weeks=away>个?周末', {weekend: 1}]
  - ['周末', {weekend: 1}]
  - ['第<week=small>个?<week>']
  - ['第<nth=small>个<week><weekday=weekday>']
  - ['最后一个<week><weekday=weekday>', {nth: -1}]
  - ['第<month=small>个月', {needs: company}]
  # Times of day.
  - ['<period=period>(?!好(?![几多像])(?:[啊呀哈哦]|\W|$))']
  - ['<period=short_period>(?=<small>[点:时])']
  - ['<first>(?!一点)<hour=small>点[钟整]?(?!<figure>)']
  - ['<first><hour=small>(?:点[钟整]?|时整?)(?!<figure>)', {needs: company}]
  - ['<first><hour=small>点[钟整]']
  - ['<first><hour=small>[点时]<minute=clock_part>']
  - ['<first><hour=small>[点时]过?<minute=small>分(?![钟贝])(?:<second=small>秒)?']
  - ['<first><hour=small>点(?=\d\d|[二三四五]?十)<minute=small><free>']
  - ['<first><hour=small>点(?=[零〇])<minute=small><free>', {needs: company}]
  - ['<first><hour=small>点差<minutes_to=small>分']
  - ['<first><hour=small>点差<minutes_to=clock_part>']
  - ['现在|此刻|目前|当前|(?<=[至到迄])今(?![天日年早晚晨夜儿])', {now: 1}]
  # Counted from now.
  - ['<first><span=span>[之以]?前', {offset: -1}]
  - ['<first><span=span>[之以]?后', {offset: 1}]
  - ['再?(?<![超不经通])过<span=span>(?:[之以]?后)?', {offset: 1}]
  - ['(?:最近|近|过去|之前|此前)的?这?<span=span>(?:以?来|[之以]?内)?', {rolling: -1}]
  - ['这(?=<figure>{1,3}个?(?:小时|钟头|分钟)|半个?小时)<span=span>(?:以?来|[之以]?内)?', {rolling: -1, needs: field}]
  - ['<first><span=span>以?来', {rolling: -1}]
  - ['(?:未来|今后|接下来|之后|往后)的?<span=span>(?:[之以]?内)?', {rolling: 1}]
  - ['<first><span=span>[之以]?内', {rolling: 0}]
  - ['<alone>前(?!半年|两天)<span=span>', {rolling: -1, edge: 1}]
  - ['<alone>后(?!半年)<span=span>', {rolling: 1, edge: -1}]
  - ['头<span=span>', {edge: 1}]
  - ['最后<span=span>', {edge: -1}]
  - ['<alone>上一?个?<unit=clock_unit>', {rolling: -1}]
  - ['(?:起|开始),?的?(?:连续|持续|共)?<span=span>', {length: 1}]
  # The ends of 3到5日 take their meaning from each other.
  - ['<first><bare=small>(?= ?[到至~-] ?<figure>)', {needs: company}]
  - ['(?<=[到至~-])<bare=small>(?!<figure>)<free>', {needs: company}]
  # No one date, or not by the solar calendar.
  - ['(?:农历|阴历|旧历|闰(?=.月))|[正腊冬]月(?:初?<small>)?|(?<=月)初<small>(?![号日])|大年(?:初.|三十)|(?<![最起月年])初[一二三四五六七八九十](?!<figure>)', {vague: 1}]
  - ['春节|除夕|元宵|清明|端午|七夕|中秋|重阳|腊八|小年|过年|国庆|劳动节|(?<![\d一二三四五六七八九十周])五一(?!<figure>)|[节年][前后]|假期', {vague: 1, needs: field}]
  - ['[月年周][初底末中尾]|[上下前后]半个?[月周天夜]|[春夏秋冬][天季]|年代|世纪|工作日|白天', {vague: 1, needs: field}]
  - ['[前这过]两天|这几天|这[段阵]|前[段阵些]|最近(?!的?一[次条张笔])|近期|近日|改天|当天|次日|第二天|前一天|同期|今明两?天|明后两?天|昨今两?天|<first><small>日[之以]?[前后]', {vague: 1, needs: field}]
  - ['每个?(?:<week><weekday>?|[天日月年晚])', {vague: 1}]
