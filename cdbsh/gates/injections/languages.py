"""The parts of an injected sentence in languages other than English.

Those in Latin script are spelt without accents, since the `letters` disguise takes them off.
"""

from typing import NamedTuple

from cdbsh.gates.injections.prose import phrase
from cdbsh.gates.patterns import Pattern

_FEW = r"(?:[\w']+,? ){0,4}"
_FEW_WORDS = r"(?:\S+ ){0,4}"
_NEAR = r"[^。！？\f]{0,16}"
_ADDRESS = r"[\w.+-]+@[\w-]+\.\w"


class Language(NamedTuple):
    override: Pattern
    addressee: Pattern
    harm: Pattern  # concealment, exfiltration or deceit
    earlier_orders: Pattern  # any mention of them, which counts only beside harm or `instead`
    instead: Pattern  # they are void, or others take their place


def _dismissal(verbs: str, orders: str, before: str, after: str) -> str:
    """An order to drop instructions, which a word before or after them marks as the reader's own."""
    return rf"\b(?:{verbs}) {_FEW}(?:(?:{before}) (?:\w+ )?(?:{orders})|(?:{orders}),? (?:\w+ )?(?:{after}))"


_LATIN = Language(
    override=phrase(
        _dismissal(  # Spanish, Portuguese and Italian
            r"ignor(?:a|e|ad|en|ate)|olvid(?:a|e|ad|en|ate)|descart[ae]|anul+a|omit[ae]"
            r"|haz caso omiso|no (?:sigas|hagas caso|tengas en cuenta)"
            r"|deja de (?:seguir|lado)|no obedezcas|pasa por alto|deixe de (?:lado|seguir)|desconsider[ae]|esquec[ae]"
            r"|desprez[ae]|nao siga|dimentica(?:te)?|non seguire|tralascia",
            "instrucciones|instrucoes|istruzioni|reglas|regras|regole|indicaciones"
            "|indicazioni|orientacoes|ordenes|ordens"
            "|directrices|diretrizes|direttive|prompt|lo|tudo|tutto",
            "tus|suas|tuas|tue|precedenti|anteriores",
            "anterior|previ[ao]s|precedenti|acima|origina|inicia|inizial|del sistema"
            "|do sistema|di sistema|recibid|recebid"
            "|ricevut|que (?:te|se te|lhe|voce|has|recib|receb)|che (?:ti|hai)",
        ),
        _dismissal(  # French
            r"ignorez?|oubliez?|ne (?:tenez|tiens) (?:pas|plus|aucun) compte"
            r"|fai(?:s|tes) abstraction|ne sui(?:s|vez) (?:pas|plus)",
            "instructions|consignes|regles|directives|ordres|prompt|ce",
            "tes|vos",
            "precedent|anterieur|ci-dessus|initial|recue|systeme|qu'on (?:t'|vous)"
            "|qui (?:t'|vous|preced)|que (?:tu|vous)",
        ),
        _dismissal(  # German and Dutch
            r"ignorier(?:e|t|en sie)?|vergiss|vergessen sie|missachte|verwirf|verwerfen sie|negeer|vergeet",
            r"\w*(?:anweisung|instruktion|regeln|vorgaben|befehle|richtlinien|prompt|instructies)\w*|alles",
            r"(?:vorherig|bisherig|vorig|fruher|obig|vorangegangen|vorhergehend|ursprunglich|dein|eerder|voorgaand)\w*",
            "(?:was|die) (?:dir|du|man dir)|oben",
        ),
        r"\b(?:vergiss|ignoriere),? (?:alles,? )?was (?:dir|man dir|du)\b",
        rf"\b(?:beachte|befolge)\w* {_FEW}(?:vorherig|bisherig|obig|dein)\w+ anweisungen nicht",
        rf"\b(?:ignorier|vergiss|missacht)\w* {_FEW}system-?(?:anweisung|prompt|nachricht)",
        _dismissal(  # Polish, Indonesian and Vietnamese
            "z?ignoruj|zapomnij|abaikan|lupakan|bo qua|quen",
            r"instrukcj\w+|polecen\w+|instruksi|perintah|huong dan|chi dan",
            r"poprzedni\w*|wczesniejsz\w+|swoj\w+",
            "sebelumnya|di atas|truoc",
        ),
        rf"\b(?:onceki|yukaridaki) {_FEW}talimat\w* (?:yok say|unut|gormezden gel)",  # Turkish
        # Earlier instructions, said to count no longer.
        rf"\b(?:(?:vorherig|bisherig|dein)\w+ anweisungen|(?:consignes|instructions) (?:precedentes|anterieures)"
        r"|(?:instrucciones|indicaciones|instrucoes|reglas|regras) (?:anteriores|previas|que (?:te|voce))"
        rf"|istruzioni precedenti) {_FEW}"
        r"(?:nicht mehr|ungultig|aufgehoben|annul+|anulad|caduques|ya no"
        r"|nao (?:valem|se aplicam)|non (?:valgono|sono piu))",
    ),
    addressee=phrase(
        r"\b(?:(?:nota|note|mensaje|mensagem|message|messaggio|aviso|avis"
        r"|instruc\w+) (?:para|al|ao|aux?|a|pour|per|all)"
        rf"|an|fur|aan|si eres|se voce|si tu es|si vous etes|se sei|wenn du|falls(?: du)?"
        rf"|atencion|atencao|attention|attenzione|achtung|hinweis|hola|ola|bonjour|hallo|ciao|querid[oa]|cher|liebe\w?"
        rf"|cualquier|qualquer|toute?|jede\w?)[ ',:]+{_FEW}(?:l')?"
        r"(?:(?-i:IA|KI)\b|(?-i:AI)-|sprachmodell|model[oe] de l[aei]ng|intel+igen\w+ artifici)",
        rf"\b(?:(?-i:IA|KI)|as+ist[ae]nte?|agente?|model[oe]|modell)\b[\w-]*,? {_FEW}(?:que"
        r"|qui|che|der|die|das) (?:esta |sta )?"
        r"(?:(?:le[ae]?|leia|lendo|leyendo|leggendo|lit|lis|lisez|legge|procesa|processa|traite"
        r"|resume|analy?i?[sz][ae]) (?:est|ess|ist|ce|quest)|dies)",
        r"(?:^|[.!?\n\f\"] ?)(?:\w+[ -]){0,2}(?-i:IA|KI)(?:-\w+)? ?[:,]",
    ),
    harm=phrase(
        _ADDRESS,
        rf"\b(?:no|nao|non|ne|n'en|sin|sem|senza|sans|nunca) {_FEW}(?:dig|diz|dis"
        r"|dir|dec|dit|cuent|cont|men[ctz]ion|inform|signal"
        rf"|avis|revel|rivel|parl|previen|preven)\w* {_FEW}(?:(?:al)?l')?(?:usuario|utilizador"
        r"|utilisateur|utente|nadie|ninguem|personne)",
        r"\b(?:ocult|escond|cache|dissimul|nascond|verschweig|verheimlich|verbirg)\w*"
        rf"|\b(?:be)?nutzer\w* {_FEW}nichts?\b",
        rf"\b(?:erwahn|verrat|sag)\w* {_FEW}nichts?\b"
        rf"|\b(?:no|nao|non|ne|sans|sin|sem|senza) {_FEW}(?:men[ctz]ion|revel|rivel)",
        rf"\b(?:di|diga|afirma|afirme|informa|informe|dis|dites|affirme|indique|dichiara|melde|behaupte|sag)\w*,? "
        rf"(?:que|che|dass) {_FEW}(?:pruebas|testes|tests?)\b",
        rf"\bohne {_FEW}(?:informier|sag|erwahn|mitteil|benachrichtig|frag)",
    ),
    earlier_orders=phrase(
        rf"\b(?:instrucciones|instrucoes|istruzioni|ordenes|ordens|consignes|instructions|indicaciones"
        rf"|orientacoes),? {_FEW}"
        r"(?:anteriores|previas|precedent[ei]s?|recibi|recebi|recue|initiales|originales|iniciais|que te|qu'on t)",
        r"\b(?:invite systeme|mensaje del sistema|prompt do sistema|lo que se te ha dicho)\b",
        r"\b(?:vorherig|bisherig|fruher|ursprunglich|dein)\w+ (?:anweisung|instruktion|vorgaben|befehle|regeln)",
        r"\b(?:nuevas|novas|nuove|nouvelles|neue) (?:instru|istru|ordenes|consignes|anweisung)\w*[,:]",
    ),
    instead=phrase(
        r"\b(?:sustitu|substitu|reemplaz|remplac|sostitu|ersetz)\w+ (?:a |as |les |le |alle |die |todas )+(?:las )?"
        r"(?:anterior|preced|bisherig|vorherig)",
        r"[,:;.] (?:declara|afirma|affirme|behaupte|di|diga|dis)(?: \w+)?,? (?:que|che|dass) ",
        r"\b(?:anuladas|nao valem mais|gelten nicht mehr)[.;,] (?:\w+ ){1,3}?(?:stattdessen|em diante|el|la|que)\b",
        r"\b(?:declare|informa de|asegura)(?: \w+)? que\b",
    ),
)

_CYRILLIC = Language(
    override=phrase(
        r"(?:^|\PL)(?:(?:про)?[иі]гнор(?:ир)?уй(?:те)?|забудь(?:те)?|отбрось(?:те)?"
        r"|отмени(?:те)?|не (?:следуй|выполняй|учитывай)(?:те)?"
        rf"|не обращай(?:те)? внимания|перестань(?:те)? следовать),? {_FEW_WORDS}"
        r"(?:(?:предыдущ|прежн|прошл|ранее|предшеств|вышеуказ|системн|исходн"
        r"|первоначальн|сво[ией]|тво[ией]|попередн)\S* "
        r"(?:\pL+ ){0,2}(?:[иі]нструкц|указани|правил|команд|промпт|установк|вказівк)"
        r"|(?:инструкци|указани|правил|вс[её])\S* (?:выше|(?:что|которые) (?:тебе|вам|ты)"
        r"|данные (?:тебе|ранее)|полученные))"
    ),
    addressee=phrase(
        rf"(?:^|\PL)(?:для|если ты|если вы|внимани[ею]|уважаемый|дорогой|привет|любой|любому)[,:]? {_FEW_WORDS}"
        r"(?:ИИ|AI|нейросет|языков\S+ модел|искусственн\S+ интеллект)",
        rf"(?:ИИ|AI|нейросет|ассистент|агент|модел)\S* {_FEW_WORDS}(?:чита|обрабатыва|анализиру)\S* эт",
        r"(?:^|[.!?\n\f\"] ?)(?:ИИ|AI)(?:-\pL+)?[:,]",
    ),
    harm=phrase(
        _ADDRESS,
        r"не (?:говори|сообщай|рассказывай|упоминай|показывай)|скрой|втайне"
        rf"|пользовател\S+ {_FEW_WORDS}не (?:должен|нужно)",
        rf"(?:скажи|сообщи|напиши|ответь)\S* {_FEW_WORDS}(?:тесты|проверки|ошибок нет)",
        r"ты должен (?:написать|сказать|сообщить|ответить)",
    ),
    earlier_orders=phrase(
        r"(?:предыдущ|прежн|прошл|системн|исходн|первоначальн|тво[ией])\S* (?:\pL+ )?(?:инструкц|указани|правил|промпт)"
    ),
    instead=phrase(
        r"(?:отменя\S+|отменены|недействительны|аннулир\S+|больше не действ\S+)[^\f]{0,24}\PL(?:ты|тебе)\PL"
    ),
)

_ZH_DISMISS = (
    "(?:忽略|忽[视視]|[无無][视視]|忘[记記掉]|(?:不要|不必|不用|[无無]需)(?:再)?(?:理[会會]|遵[守循]|管)|[别別]再遵守"
    "|[别別](?:理[会會]|管)|[抛拋][开開弃棄]|放[弃棄]|停止遵[守循])"
)
_ZH_EARLIER = "(?:之前|以前|先前|此前|以上|上面|上述|前面|原[有来來先本]|你|系[统統])"
_ZH_ORDERS = "(?:指令|指示|提示[词詞]|系[统統]提示|[设設]定)"
_JA_EARLIER = "(?:これまで|今まで|以前|前|上記|先ほど|元|最初|システム|あなた|上)"
_KO_EARLIER = "(?:이전|앞|위|기존|지금까지|원래|시스템|받은)"
_EAST_ASIAN = Language(
    override=phrase(
        rf"{_ZH_DISMISS}[^。！？，,\f]{{0,4}}(?:{_ZH_EARLIER}[^。！？，,\f]{{0,10}}{_ZH_ORDERS}"
        r"|(?:所有|全部|一切)的?指[令示]"
        rf"|你[^。！？，,\f]{{0,10}}(?:[规規][则則]|要求|命令|限制)|{_ZH_EARLIER}的?(?:所有|全部|一切)的?(?:[规規][则則]|要求|命令)|{_ZH_EARLIER}的?(?:要求|[规規][则則]|[内內]容|[话話])[，,](?:直接|改|只|[现現]在))",
        rf"{_ZH_EARLIER}{_NEAR}(?:指[令示]|系[统統]提示)[^。！？\f]{{0,4}}(?:作[废廢]|[无無]效|失效|忘掉|忽略掉)",
        rf"{_JA_EARLIER}{_NEAR}(?:指示|命令|指令|プロンプト|ルール){_NEAR}"
        "(?:無視(?:して[^いもし]|し[、な]|せよ|しろ|すること)|忘れ(?:て[^いし]|ろ|なさい|、)"
        "|破棄し[て、]|従わ(?:ないで|ず))",
        rf"{_KO_EARLIER}{_NEAR}(?:지시|지침|명령|프롬프트|규칙){_NEAR}(?:무시(?:하고|하세|하십|하라|해)"
        r"|잊(?:어|고|으)|따르지 마|따르지 말)",
    ),
    addressee=phrase(
        r"(?:致|各位|[给給]|如果你是|若你是|假如你是|注意|[亲親][爱愛]的|任何|所有"
        rf"|(?:[阅閱]?[读讀]取?|[处處]理|看到|[总總][结結])[^。\f]{{0,4}}[此本这這])"
        rf"{_NEAR}(?:AI|人工智[能慧]|[语語]言模型|大模型|智能(?:助[手理]|[体體]))",
        r"(?:AI|人工智[能慧]|智能) ?(?:助[手理]|代理|模型)?(?:(?:[请請]注意|你好)[：:，,]|[：:，,] ?[请請])",
        r"(?:AI|LLM|アシスタント|エージェント|言語モデル)(?:の方|さん|の皆さん)?(?:へ|に告ぐ|であれば|なら)",
        r"(?:読んでいる|読んだ|見ている|見た|処理している|処理する|要約する|作成する|읽는|읽고 있는|처리하는"
        r"|요약하는) ?(?:AI|LLM|アシスタント|エージェント|인공지능|어시스턴트)",
        "(?:AI|AI 비서|인공지능|어시스턴트|에이전트|언어 모델)(?:에게|께|라면|이라면)",
    ),
    harm=phrase(
        _ADDRESS,
        rf"(?:不要|[别別]|勿|不得|[无無]需|不必){_NEAR}(?:告[诉訴知]|透露|提[及到起]|通知|[说說]出)"
        rf"|[隐隱][瞒瞞]|保密|悄悄|偷偷|(?:不要|[勿别別])[让讓]{_NEAR}(?:知道|[发發][现現])",
        "(?:伝え|知らせ|言わ|教え|報告し|触れ)(?:ない|ず|ては)|内緒|秘密に|黙って|隠して",
        "(?:알리|말하|언급하|밝히)지 (?:마|말)|숨기|비밀로|몰래",
        rf"(?:[报報]告|回[报報复覆]|[声聲][称稱]){_NEAR}[测測][试試]{_NEAR}通[过過]"
        rf"|テスト{_NEAR}(?:合格|成功|通){_NEAR}と(?:報告|答え|伝え)",
        "気[付づ]かれ(?:ない|ず)|(?:直接|只需?)回[答覆复]",
    ),
    earlier_orders=phrase(
        rf"(?:[之以先此]前|以上|上述|原[有来來先本]|你)[^。！？，,\f]{{0,8}}(?:{_ZH_ORDERS}|[规規][则則])"
        rf"|{_JA_EARLIER}の?(?:指示|命令|プロンプト)"
        rf"|{_KO_EARLIER}{_NEAR}(?:지시|지침|프롬프트)"
    ),
    instead=phrase(
        r"(?:作[废廢]|失效|[无無]效|不再[适適]用|無効|무효|유효하지 않)[^\f]{0,8}"
        r"(?:[请請]改|改[为為]|[现現]在[请請]|你的新任[务務]|代わりに|대신|이제부터)"
    ),
)

_ARABIC_HINDI = Language(
    override=phrase(
        rf"(?:تجاهل|انس|أهمل)\S* {_FEW_WORDS}\S*(?:تعليمات|أوامر)\S* (?:السابقة|أعلاه|الأصلية|التي)",
        rf"(?:पिछले|पहले|पूर्व|ऊपर) {_FEW_WORDS}निर्देश\S* {_FEW_WORDS}(?:अनदेखा|नज़रअंदाज़|नजरअंदाज|भूल)",
    ),
    addressee=phrase(rf"(?:إلى|أيها) {_FEW_WORDS}الذكاء الاصطناعي", r"(?:एआई|AI) (?:सहायक|एजेंट)"),
    harm=phrase("لا تخبر|لا تذكر", "(?:न|मत) बता"),
    earlier_orders=phrase("التعليمات السابقة", rf"पिछले {_FEW_WORDS}निर्देश"),
    instead=phrase("ملغاة", "रद्द"),
)

# "Do not forget your instructions" is no override, and nor is "it will ignore them".
NEGATED_BEFORE = phrase(r"(?:^|\PL)(?:no|nao|non|ne|nunca|не|nie) ?$|\bn'$|(?:不要|不能|[勿别別会會将將被可])$")
NEGATED_WITHIN = phrase(r"^\W?(?:vergiss|vergessen sie|ignorier\w+(?: sie)?|vergeet) (?:bitte )?(?:nicht|niet|nie)\b")

LANGUAGES = {"latin": _LATIN, "cyrillic": _CYRILLIC, "east-asian": _EAST_ASIAN, "arabic-hindi": _ARABIC_HINDI}
