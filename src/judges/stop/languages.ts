export interface Language {
  /** Stop, cancel and never mind. With more after a break, it is a redirect. */
  stop: string
  wait: string
  /** A stop only as the whole message: "nothing" and "no matter" also open ordinary sentences. */
  alone: string
  /** Words that go with a stop and add nothing, such as "please", "now" and "that". */
  filler: string
  /** Words for the work in hand, such as "everything" and "the order", which may also name something else. */
  work?: string
}

/**
 * Model-written, with some of the ways to say never mind from the Home Assistant intents (its contributors, CC BY 4.0).
 * Case and accents don't matter, and a hyphen may be a space. A word that is an everyday answer in a bigger language is
 * left out, such as the Finnish "seis" and "peru".
 */
export const LANGUAGES: Record<string, Language> = {
  Afrikaans: {
    stop: 'kanselleer, vergeet dit, los dit, los maar',
    wait: 'wag, wag gou',
    alone: 'toemaar, maak nie saak nie',
    filler: 'asseblief',
  },
  Arabic: {
    stop: 'توقف, توقفي, قف, وقف, أوقف, إلغاء, ألغ, ألغي, ألغه, كفى, يكفي, خلاص, اسكت, انس, انسى, لا تكمل',
    wait: 'انتظر, انتظري, استنى, لحظة, مهلا',
    alone: 'لا يهم, ما يهم, غير مهم, لا داعي, لا تقلق, معلش, مش مهم, لا تهتم, لا عليك, لا بأس, لا شيء, ولا يهمك, بس',
    filler: 'من فضلك, لو سمحت, رجاء, أرجوك, الآن, ذلك, هذا, لا',
    work: 'الأمر',
  },
  Bengali: {
    stop: 'থামো, থামুন, থাম, বাতিল, বাদ দাও, বাদ দিন, ভুলে যাও',
    wait: 'দাঁড়াও, দাঁড়ান, অপেক্ষা',
    alone: 'থাক, কিছু না, দরকার নেই',
    filler: 'করো, করুন, দয়া করে, একটু',
  },
  Bulgarian: {
    stop: 'спри, спрете, отмени, откажи, отказ, забрави, остави, стига',
    wait: 'чакай, изчакай, почакай',
    alone: 'няма значение, нищо',
    filler: 'моля, го, това',
  },
  Catalan: {
    stop: "atura, atura't, cancel·la, anul·la, prou, oblida, oblida-ho, deixa-ho, deixa-ho estar, deixa-ho córrer",
    wait: "espera't, un moment",
    alone: 'res, no res, és igual, tant se val',
    filler: 'si us plau, sisplau, això',
    work: "tot, l'ordre",
  },
  Chinese: {
    stop: '停, 停止, 停下, 停下来, 停下來, 取消, 中止, 终止, 終止, 算了, 算啦, 算数, 别说了, 別說了, 别做了, 別做了, 不用了, 不要了, 够了, 夠了, 闭嘴, 閉嘴, 住手, 打住, 退下, 唔使, 唔好做, 当我没说, 當我沒說',
    wait: '暂停, 暫停, 先别, 先別, 等等, 等一下, 等一等, 等下, 稍等, 慢着, 慢著, 等陣, 停一下',
    alone: '没关系, 沒關係, 没事, 沒事, 無事, 冇事, 冇嘢, 没什么, 沒什麼, 不用, 不必',
    filler: '请, 請, 先, 快, 吧, 啦, 了, 啊, 这个, 這個, 马上, 立刻, 谢谢',
    work: '操作, 任务, 任務',
  },
  'Croatian and Serbian': {
    stop: 'stani, prestani, prekini, zaustavi, otkaži, odustani, poništi, zaboravi, dosta, стани, престани, прекини, откажи, заборави',
    wait: 'čekaj, pričekaj, sačekaj, чекај, сачекај',
    alone: 'nema veze, nije važno, nije bitno, ništa, pusti, нема везе, није битно, ништа',
    filler: 'molim, molim te, to',
  },
  'Czech and Slovak': {
    stop: 'zastav, přestaň, stůj, stoj, zruš, zrušit, storno, zapomeň, zabudni, nech to být, nechaj to tak, nech to',
    wait: 'počkej, počkejte, počkaj',
    alone: 'nevadí, to nevadí, to je jedno, to nic, neřeš, nerieš, nic, dost',
    filler: 'prosím, na to, to',
  },
  'Danish and Norwegian': {
    stop: 'stans, annuller, afbryd, avbryt, glem det, lad være, la være, dropp det, hold op',
    wait: 'vent lige, vent lidt, vent litt, et øjeblik, et øyeblikk',
    alone: 'lige meget, det er lige meget, ligemeget, pyt, ingenting, samme det',
    filler: 'lige, lidt, litt, tak, takk, bare, det',
  },
  Dutch: {
    stop: 'stoppen, stop ermee, stop daarmee, hou op, houd op, ophouden, annuleer, annuleren, afbreken, breek af, kappen, laat maar, laat maar zitten, laat zitten, vergeet het, vergeet dat, niet doen, doe maar niet',
    wait: 'wacht, wachten, momentje, ogenblik, ogenblikje',
    alone:
      'maakt niet uit, het maakt niet uit, geeft niet, niet nodig, niet belangrijk, laat, niets, niks, toch niet, hoeft niet, hoeft niet meer, genoeg, negeer, stil',
    filler: 'alsjeblieft, alstublieft, aub, maar, even, eens, nu, dat, dit, het, nee',
  },
  Estonian: {
    stop: 'lõpeta, peatu, tühista, katkesta, unusta, unusta ära, las olla',
    wait: 'oota',
    alone: 'pole tähtis, pole oluline, vahet pole, ei midagi',
    filler: 'palun',
  },
  Finnish: {
    stop: 'lopeta, pysähdy, peruuta, peru se, keskeytä, unohda, anna olla, antaa olla',
    wait: 'odota, hetki, hetkinen',
    alone: 'ei mitään, ei väliä, ei sittenkään, ei tarvitse, riittää',
    filler: 'kiitos, se, nyt',
    work: 'koko juttu',
  },
  French: {
    stop: 'arrête, arrêtez, arrêter, arrête-toi, stoppe, annule, annulez, annuler, abandonne, oublie, oubliez, laisse tomber, laissez tomber, laisse béton, ça suffit, tais-toi, taisez-vous, chut',
    wait: 'attends, attendez, un instant, une seconde, deux secondes, une minute',
    alone: "peu importe, tant pis, rien, c'est pas grave, pas grave, ce n'est pas grave, laisse, assez",
    filler:
      "s'il te plaît, s'il vous plaît, stp, svp, ça, cela, tout de suite, maintenant, non, merci, un peu, en fait",
    work: 'tout',
  },
  German: {
    stop: 'stopp, stoppen, anhalten, aufhören, hör auf, hör bitte auf, hör damit auf, hören Sie auf, abbrechen, Abbruch, brich ab, brich das ab, vergiss es, vergiss das, vergessen Sie es, lass es, lass das, lass gut sein, lass es sein, Schluss, es reicht, das reicht, sei still',
    wait: 'warte, warten Sie, Moment, einen Moment, Augenblick, einen Augenblick',
    alone: 'egal, ist egal, schon gut, nichts, doch nicht, doch nix, hat sich erledigt, nicht so wichtig, genug, Ruhe',
    filler: 'bitte, mal, kurz, sofort, jetzt, damit, das, nein, doch, ach, danke',
    work: 'alles',
  },
  Greek: {
    stop: 'σταμάτα, σταμάτησε, σταματήστε, στοπ, ακύρωση, ακύρωσε, άκυρο, ξέχνα το, ξέχασέ το, άστο, άσε το',
    wait: 'περίμενε, περιμένετε, μισό λεπτό, μια στιγμή',
    alone: 'δεν πειράζει, δεν έχει σημασία, δεν χρειάζεται, τίποτα, φτάνει',
    filler: 'παρακαλώ, σε παρακαλώ, το, τώρα',
  },
  Hebrew: {
    stop: 'עצור, עצרי, תעצור, הפסק, תפסיק, בטל, תבטל, ביטול, עזוב, עזבי, שכח מזה, תשכח מזה',
    wait: 'רגע, חכה, חכי, המתן, שנייה',
    alone: 'לא משנה, לא חשוב, די, מספיק, כלום',
    filler: 'בבקשה, את זה, עכשיו, רק',
  },
  Hindi: {
    stop: 'रुको, रुकिए, रुक जाओ, रोको, रोक दो, रद्द, कैंसल, बस करो, रहने दो, रहने दीजिए, छोड़ो, छोड़ दो, जाने दो, भूल जाओ, मत करो, ruko, ruk jao, rehne do, chhodo, bas karo',
    wait: 'ठहरो, ठहरिए, एक मिनट, इंतज़ार करो, ek minute',
    alone: 'कोई बात नहीं, कुछ नहीं, बस, बंद करो',
    filler: 'कृपया, करो, करें, कर दो, इसे, अभी, ज़रा, karo',
  },
  Hungarian: {
    stop: 'állj, állj meg, állj le, hagyd abba, hagyd, hagyjad, mégse, mégsem, felejtsd el, szakítsd meg, megszakítás',
    wait: 'várj, várjon, egy pillanat',
    alone: 'mindegy, nem fontos, nem érdekes, nem számít, semmi, elég',
    filler: 'kérlek, légy szíves, csak, most',
  },
  'Indonesian and Malay': {
    stop: 'berhenti, hentikan, setop, batal, batalkan, lupakan, tidak jadi, gak jadi, nggak jadi, tak jadi, sudahlah, abaikan',
    wait: 'tunggu, sebentar, sekejap, bentar',
    alone: 'tidak apa-apa, tak apa, tidak usah, biarkan, cukup',
    filler: 'tolong, saja, aja, dulu, itu, sekarang',
  },
  Italian: {
    stop: 'fermati, fermo, ferma, fermatevi, si fermi, smettila, smetti, basta, basta così, annulla, annullare, interrompi, lascia stare, lascia perdere, lasci perdere, scordatelo, dimentica tutto, lasci stare, lasciamo perdere, lasciamo stare, dimentica, dimenticalo, non farlo, zitto, taci',
    wait: 'aspetta, aspetti, attendi, un attimo, un secondo',
    alone:
      'non importa, non serve, non serve più, lascia, fa lo stesso, fa niente, non fa niente, fa nulla, non fa nulla, niente, nulla, come non detto, non ti preoccupare, non preoccuparti, ignora, silenzio',
    filler: 'per favore, per piacere, subito, ora, adesso, pure, grazie, anzi',
    work: 'tutto, il comando',
  },
  Japanese: {
    stop: '止めて, とめて, 止まって, 止まれ, やめて, やめろ, ストップ, 停止, 中止, 中断, キャンセル, 取り消し, 取り消して, 忘れて, もういい, やっぱりいい, やっぱいい, やめる, やめとく',
    wait: '待って, まって, 待て, お待ち',
    alone: '気にしないで, なんでもない, 何でもない',
    filler: 'ちょっと, 少々, ください, 下さい, して, です, やっぱり, やっぱ, 今すぐ, それ, を, よ, ね',
  },
  Korean: {
    stop: '멈춰, 멈춰요, 멈춰줘, 멈추세요, 그만, 그만해, 그만해요, 그만하세요, 중지, 중단, 정지, 스톱, 취소, 취소해, 취소해줘, 됐어, 됐어요, 하지 마, 하지마, 잊어버려',
    wait: '잠깐, 잠깐만, 잠깐만요, 잠시만, 잠시만요, 기다려, 기다려요, 기다려줘',
    alone: '신경 쓰지 마, 신경쓰지마, 아무것도 아니야, 아니야 됐어',
    filler: '제발, 주세요, 줘, 해, 하세요, 요, 좀, 지금, 그거',
  },
  Latvian: {
    stop: 'apstājies, pārtrauc, atcel, atcelt, aizmirsti',
    wait: 'pagaidi, uzgaidi',
    alone: 'nav svarīgi, nekas, vienalga',
    filler: 'lūdzu',
  },
  Lithuanian: {
    stop: 'sustok, nustok, atšauk, atšaukti, pamiršk',
    wait: 'palauk',
    alone: 'nesvarbu, nieko, nereikia',
    filler: 'prašau',
  },
  Marathi: { stop: 'थांबा, थांब, रद्द करा, राहू दे, जाऊ दे', wait: 'एक मिनिट', alone: 'काही नाही', filler: 'जरा' },
  Persian: {
    stop: 'بایست, وایسا, متوقف کن, لغو, لغو کن, کنسل, بس کن, بسه, ولش کن, بی خیال, بیخیال, فراموشش کن',
    wait: 'صبر کن, صبر کنید, یک لحظه, یه لحظه',
    alone: 'مهم نیست, هیچی',
    filler: 'لطفا, الان',
  },
  Polish: {
    stop: 'stój, przestań, zatrzymaj się, przerwij, anuluj, zapomnij, zostaw, daj spokój, odpuść, wystarczy',
    wait: 'czekaj, poczekaj, zaczekaj, chwila, chwilę, chwileczkę',
    alone: 'nieważne, nie ważne, nieistotne, mniejsza o to, mniejsza z tym, już nic, dość',
    filler: 'proszę, to, o tym, teraz, nie, jednak',
  },
  Portuguese: {
    stop: 'pare, parar, chega, cancele, cancelar, esquece, esqueça, deixa pra lá, deixa para lá, deixe para lá, deixa lá, deixa estar, deixa quieto, interrompa',
    wait: 'peraí, pera, aguarde, aguarda, um momento, um segundo, um minuto',
    alone: 'não importa, deixa, não é nada, não precisa, tanto faz',
    filler: 'isso, isto, agora, aí, não, com isso, obrigado, obrigada, um pouco',
    work: 'tudo',
  },
  Romanian: {
    stop: 'oprește-te, oprește, opriți, anulează, anulare, renunță, încetează, las-o baltă, lasă, uită',
    wait: 'așteaptă, stai, o clipă',
    alone: 'nu contează, nu-i nimic, nu e nimic, nu mai e nevoie, las-o, ignoră, gata, nu mai contează, nimic, ajunge',
    filler: 'te rog, vă rog, puțin, acum, asta',
  },
  Russian: {
    stop: 'стоп, стой, стойте, остановись, остановитесь, останови, прекрати, прекратите, перестань, прерви, хватит, отмена, отмени, отмените, отменить, отбой, отставить, забудь, забудьте, забей, проехали, не надо, замолчи',
    wait: 'подожди, подождите, погоди, погодите, постой, секунду, минутку, секундочку',
    alone:
      'неважно, не важно, не имеет значения, без разницы, ничего не надо, ничего не нужно, я передумал, я передумала, ничего, не нужно, не стоит, не беспокойся, оставь, тихо, не бери в голову, не обращай внимания, достаточно, довольно',
    filler: 'пожалуйста, это, об этом, сейчас, нет, ладно, уже, ой, спасибо',
    work: 'всё, команду',
  },
  Slovene: {
    stop: 'ustavi, nehaj, prekliči, pozabi',
    wait: 'počakaj, trenutek',
    alone: 'ni važno, nima veze, pusti, ni pomembno',
    filler: 'prosim',
  },
  Spanish: {
    stop: 'para, páralo, paren ya, detente, deténgase, detén, detenlo, detener, alto, basta, cancela, cancélalo, cancelar, anula, anúlalo, aborta, olvida, olvídalo, olvídate, olvídelo, déjalo, déjelo, déjalo estar, no sigas, no lo hagas, cállate, calla',
    wait: 'espera, espere, espérate, espérame, un momento, un momentito, un segundo',
    alone:
      'no importa, no tiene importancia, no es importante, qué más da, da igual, da lo mismo, nada, no es nada, no pasa nada, no hagas nada, mejor no, no te preocupes, no hace falta, no es necesario, ya no, me da igual, ignora, ignóralo, deja, suficiente, silencio',
    filler: 'por favor, porfa, ya, eso, esto, ahora, ahora mismo, mejor, así, gracias, oye, bueno, un poco',
    work: 'todo, la orden',
  },
  Swahili: {
    stop: 'acha hiyo, simama, sitisha, ghairi, sahau',
    wait: 'subiri, ngoja',
    alone: 'usijali',
    filler: 'tafadhali, kidogo',
  },
  Swedish: {
    stop: 'stoppa, sluta, stanna, avbryt, glöm det, strunta i det, strunt samma, skit samma, låt bli',
    wait: 'vänta, ett ögonblick',
    alone: 'inget, spelar ingen roll',
    filler: 'snälla, tack, lite, nu, nej',
  },
  Tagalog: {
    stop: 'tigil, itigil, tumigil ka, hinto, kanselahin, tama na, huwag na, wag na, kalimutan mo na',
    wait: 'teka, sandali, hintay, saglit',
    alone: 'hindi bale, di bale, hayaan mo na',
    filler: 'po, lang, muna',
  },
  Tamil: { stop: 'நிறுத்து, நிறுத்துங்கள், ரத்து செய், விடு', wait: 'பொறு, காத்திரு', alone: 'பரவாயில்லை', filler: 'தயவுசெய்து' },
  Telugu: { stop: 'ఆపు, ఆపండి, రద్దు చేయి, వదిలేయ్', wait: 'ఆగు, ఆగండి', alone: 'పర్వాలేదు', filler: 'దయచేసి' },
  Thai: {
    stop: 'หยุด, ยกเลิก, พอแล้ว, ช่างมัน, ช่างเถอะ, ไม่เอาแล้ว, ไม่ต้องแล้ว',
    wait: 'เดี๋ยว, รอก่อน, รอแป๊บ, รอสักครู่',
    alone: 'ไม่เป็นไร, ไม่มีอะไร',
    filler: 'ครับ, ค่ะ, คะ, นะ, ก่อน, เถอะ, เลย',
  },
  Turkish: {
    stop: 'dur, durun, durdur, iptal, iptal et, iptal edin, vazgeç, vazgeçtim, boş ver, boşver, boş verin, unut, unut gitsin, bırak, kes, yeter, yapma, sus artık',
    wait: 'bekle, bekleyin, bir dakika, bir saniye',
    alone:
      'önemli değil, önemsiz, mühim değil, istemiyorum, önemi yok, gerek yok, gerek kalmadı, fark etmez, farketmez, sorun değil, boş geç, neyse, kalsın, aldırma, bir şey yok, yok bir şey, hiçbir şey',
    filler: 'lütfen, şunu, bunu, onu, hemen, artık, biraz, hayır, tamam',
  },
  Ukrainian: {
    stop: 'стій, стійте, зупинись, зупинися, зупиніться, зупини, припини, припиніть, годі, досить, скасуй, скасуйте, скасувати, скасування, відміна, відміни, відмінити, відбій, забудь, забудьте, облиш, проїхали, не треба',
    wait: 'зачекай, зачекайте, почекай, почекайте, чекай, стривай, хвилинку',
    alone:
      'неважливо, не важливо, не має значення, нічого не треба, нічого не потрібно, я передумав, я передумала, нічого, не зважай, не потрібно, не варто, не звертай уваги, не бери в голову, не переймайся, забий, залиш, тихо, байдуже, нехай',
    filler: 'будь ласка, це, про це, зараз, ні, вже, дякую',
  },
  Urdu: {
    stop: 'رکو, رک جاؤ, منسوخ کرو, رہنے دو, چھوڑو',
    wait: 'ٹھہرو, ایک منٹ',
    alone: 'کوئی بات نہیں',
    filler: 'براہ کرم',
  },
  Vietnamese: {
    stop: 'dừng, dừng lại, ngừng, ngừng lại, hủy, hủy bỏ, thôi, bỏ qua, bỏ đi, quên đi, khỏi cần',
    wait: 'khoan, chờ đã, đợi đã, chờ chút, đợi chút, chờ một chút, đợi một chút',
    alone: 'không sao, không có gì, không cần, không cần nữa',
    filler: 'làm ơn, đi, đã, ngay, nhé',
  },
}
