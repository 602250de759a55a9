# The words in and around names. Everything here is matched against normalized text.

# Digits as they are read out over a radio.
digits: {洞: 零, 拐: 七, 勾: 九, 钩: 九, 两: 二}

patterns:
  # What makes a number say which one: 15号.
  number_sign: ['号']
  # What ends the name of a place or a team. A numeral before one is a number: 二车间, but 张三.
  place: ['车间|病区|分厂|厂区|工段|工位|单元|仓库|产线|机房|厂房|病房|[楼栋幢座层区场厂期线仓库站店组部科室舍棚院园馆排列床房]']
  # Words that end like a place, and name none.
  no_place: ['[厂园库小地片]区|[大上下整]楼|[现在到进出离]场|[工全出]厂|[产在上下离掉断连全整]线|[出入仓移]库|[全内外局]部|[安重]排|[日星到过延定]期|[门网]店|[班小分]组|[机厂库病]房|[进出到]站']
  own_place: ['(?:我们|咱们?|本|我)(?:这个?|的)?(?:车间|仓库?|厂|场|[产]?线|班组?|部门?|科室?|病区|店|站|区|楼层?|这[边里儿])']
  # One of those that is a time, except for a table with a column for the team.
  own_shift: ['本班']
  team_column: ['班']
  # What stands for any row of a table of machines, and of any table.
  any_machine: ['机器|机台|机子|设备|(?<=[号#])机(?![修房构械组])']
  machine_kind: ['机$']
  before_id: ['[工编料货代]号(?:是|为|:)?|编码(?:是|为|:)?', '(?<![a-z])id ?[是为]?']
  # The header of a column whose values may identify their rows.
  code_column: ['(?:编[码号]|[代条]码|[工料产]号)$']
  # A kind of thing after a number, for a kind that the table lacks: 3号冲床.
  thing: ['(?:(?![停关开锁封启叫让给把的了先再都也要有是在去到上下出入报查看转换调设改那这和跟])[\u3400-\u9fff]){0,3}?(?:[机炉泵床器柜塔罐釜仪阀梯池槽磨窑门线库]|车(?![间速]))']
  # Those that are more often where a thing is.
  site: ['[线库门池]$|[0-9一二三四五六七八九十]']
  # An attribute that may as well be the command. It is part of a name only with 的.
  state: ['[已未待]?(?:停[机用产止]|运行|启用|禁用|故障|[维检报]修|保养|报废|锁定|冻结|封存|关闭|暂停|空闲|在线|离线|正常|完成|[出入]库|紧急|加急)中?']
  owning: ['的']

  # Between the parts of one name.
  glue: ['(?:的|[那这][个台间位辆条边里儿]?|[里上]面?|[嗯呃额啊]|就是|[ /(-]|,(?=[嗯呃额]|那个)|(?<=[嗯呃额个]),){1,5}']
  # Before and after an attribute that follows the name: 张伟,三车间的那个.
  before_afterthought: ['[,(](?:就是|是)?|就是']
  after_afterthought: ['(?:那[边里儿]|[里上]面?)?(?:的?那[个台间位辆]|的)(?=$|[,;.!?)])\)?|\)']
  after_detail: ['(?:那[边里儿]|[里上]面?)?(?:的?那[个台间位辆]|的)(?=$|[,;.!?)0-9一二两三四五六七八九十])']
  # A number after these, or before those, is no part of a name.
  before_date: ['月']
  before_value: ['[到至为成是:=]']
  before_weekday: ['周|星期|礼拜']
  counted: [' ?(?:分钟|小时|公斤|千克|毫|[秒度个件箱包袋桶卷盒瓶片块只支根套克斤吨升米次下天点月日年元%]|台(?!账)|转(?!速)|(?:kg|g|ml|l|min|h|s|rpm|pcs)\b)']
  after_counting: ['[0-9一二两三四五六七八九十百][\u3400-\u9fff]']
  # Characters that often end a given name. One that is left over after 张海 makes another person.
  given_name: ['[伟芳娜敏静丽强磊军洋勇艳杰娟涛明超秀霞平桂英华玉萍红玲芬燕彬斌宇浩凯健俊帆鹏飞鑫波辉龙林峰锋亮成东文博志海山江生荣春梅兰珍凤琴云莲雪婷慧颖倩琳晶璐莹洁欣怡佳悦涵轩然豪阳晨宁松坤旭毅威兵民国庆忠义福祥贵财胜利顺康安永新元德宝金银菲蕾薇瑶茜媛丹楠琪萱彤妍蓉虹君清泉雷雄武鸣]']
  code: ['(?<![a-z0-9])[a-z]{1,4}-?[0-9][a-z0-9.-]*']
  pointing: ['[这那该此][个台间位辆条种些批]?']

  # After these, a number alone may be a thing: 把3号停了.
  before_object: ['[把将]|停[止掉]?|关[闭掉]?|启动|打开']
  # A size whose last figure is a decimal: 一米八.
  spoken_size: ['(?<![0-9.一二两三四五六七八九十百])(?P<whole>[0-9一二两三四五六七八九])(?P<unit>米)(?P<decimals>[0-9]{1,2}|[一二三四五六七八九]{1,2})']
  # Words before a name that say nothing of which thing it is, beside verbs and filler.
  no_attribute: ['[月年周日号晚午]|小时|分钟|季度|以及|还有|另外|顺便|然后|接着|那么|就是|对了|劳驾|辛苦|所有|全部|整个|关于|除[去掉]?|不对']

  # What may stand right before a name, and right after one, with no doubt about where it ends.
  opening: ['[把将给让叫请找问查看下的了和与及跟或到至从在是有要对由向帮我你他们个台位些那这嗯呃啊哦吧呢再还就也都先领停关开锁封派报换加用拿取发送出入箱包袋桶卷盒瓶件斤克吨点天班]']
  closing: ['[的了吗呢吧啊呀哦嘛和与及跟或到至在是有要还再就也都各全每先给把让去来做干跑接管负修说看送哈好啦那这哪几多什怎现今昨明前后上下本不没别已刚正能会可请帮停关开锁封报领出入一二两三四五六七八九十半]']
  # Words that are never a part of a name, or a name misheard, whatever the cards say.
  ordinary: ['[今明昨后前当每][天日年晚早]|[上下中]午|[早晚]上|现在|目前|当前|马上|立[刻即]|刚[才刚]|[本上下这]?(?:周|星期|礼拜)[一二三四五六日天末]?|[白夜早晚中]班|时[间候]|多少|什么|怎么样?|一[下起个点直共]|谢谢|麻烦|帮忙|可以|需要|已经|没有|问题|情况|状态|原因|师傅|安全|正常']

  # Between names.
  list: [' ?,?(?:[、和与及跟+&/]|以及|还有|加上) ?']
  loose_list: ['[, ]?']
  range: [' ?(?:一直)?(?:[到至~]|-{1,2}) ?']
  correction: ['[,;. ]{0,3}(?:[哦噢啊呃哎嗯][, ]?){0,3}(?:(?:不对|不是|不|[说搞弄打写记]?错了|等等|等一下|我是说|我说的是|应该是)[,;.! ]{0,3}){1,4}(?:应该是|我是说|我说的是|改成|换成|是)?']
  before_excluded: [',?(?<![解消清排删移拆去切])除(?:了|去|掉|开)?']
  after_excluded: ['[以之]外(?:的)?|除外|外(?=[,的都全其所])']
  # The same, only after a range or a group: 停1到5号,3号不停.
  after_spared: ['[就先]?(?:[不别][用要]?[停关开动调改锁封管算]掉?|留着|保持不变)了?(?=$|[,;.!])']
  # 除了华东还有华北 leaves nothing out.
  besides: ['[还也]']
  # Numbers that borrow the rest of a listed name: 3号机和5号, 除了3号.
  ordinal_after: ['(?:[、和与及跟到至~]|[, ]?(?:[哦啊呃][, ]?)?(?:不对|不是|[说搞弄打]错了)[, ]?是?)(?:\d{1,6}|[零一二两三四五六七八九十]{1,4})[号#](?![机炉泵线码])']
  item_after: ['[、,和与及跟] ?\d{1,6}(?=$|[、,和与及跟;.!的都 ])']
  excluded_numbers: ['除了(?:(?:\d{1,6}|[一二两三四五六七八九十]{1,4})[号#]?[、,和与]){0,32}(?:\d{1,6}|[一二两三四五六七八九十]{1,4})[号#](?=[,都全其以之外]|$)']
  others: [',?(?:其[他它余]|剩下|别)的?']
  # All of a group: beside its words, and later in the sentence.
  all: ['所有的?|全部的?|全体|每一?[台个间辆位条]|各个|整[条个]']
  each: ['全都|全部|统统|通通|一起|一块儿?|一并|同时|统一|分别|都|各自?|全(?=[停关开锁封调设改])']
  # Those that make a kind of thing all of that kind: 把风机全停了.
  whole_kind: ['全都|统统|通通|都|全(?=[停关开锁封调设改])']
  every: ['(?:所有|全部|全体|每一?[个条台]|各个?)的?']
  all_member: ['全部|所有|全体|不限']
  how_many: ['的?[这那]?(?P<count>[两二三四五六七八九十]|[0-9]{1,2})[台个间位辆条部座]']
  count: ['[这那]?(?P<count>[两俩二三仨四五六七八九十]|[0-9]{1,2})[台个间位辆条票单张种批笔份箱只家座部项件车]?(?=都|全|一起|分别|各)|[这那](?P<pointed>[两俩二三仨四五六七八九十]|[0-9]{1,2})[台个间位辆条票单张种批笔份箱只家座部项件车]']
