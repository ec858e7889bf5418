"""One small file in each format."""

PENN = """\
( (S (NP-SBJ-1 (DT The) (NN Bär))
     (VP (VBD tried) (S (NP-SBJ (-NONE- *-1)) (VP (TO to) (VP (VB hoot)))))
     (. .)) )
"""

ALPINO = """\
<?xml version="1.0" encoding="UTF-8"?>
<alpino_ds version="1.3">
  <node cat="top" rel="top">
    <node begin="5" word="." pos="punct" postag="LET()" rel="--"/>
    <node cat="smain" rel="--">
      <node begin="1" word="heeft" pos="verb" postag="WW(pv,tgw,met-t)" rel="hd"/>
      <node cat="ppart" rel="vc">
        <node index="1" rel="su"/>
        <node begin="4" word="gezien" pos="verb" postag="WW(vd,vrij,zonder)" rel="hd"/>
        <node begin="0" word="René" pos="name" postag="N(eigen,ev)" rel="obj1"/>
      </node>
      <node cat="np" index="1" rel="su">
        <node begin="2" word="de" pos="det" postag="LID(bep)" rel="det"/>
        <node begin="3" word="uil" pos="noun" postag="N(soort,ev)" rel="hd"/>
      </node>
    </node>
  </node>
</alpino_ds>
"""

TIGER = """\
<corpus><body>
<s id="s1"><graph root="s"><terminals>
<t id="a" word="Der" pos="ART" morph="Nom.Sg"/><t id="b" word="Bär" pos="NN" morph="--"/>
<t id="c" word="," pos="$," morph="--"/>
<t id="d" word="brummt" pos="VVFIN" morph="--"><secedge label="HD" idref="np"/></t>
</terminals><nonterminals>
<nt id="np" cat="NP"><edge label="NK" idref="a"/><edge label="NK" idref="b"/></nt>
<nt id="s" cat="S"><edge label="HD" idref="d"/><edge label="SB" idref="np"/></nt>
</nonterminals></graph></s>
</body></corpus>
"""

EXPORT = """\
%% word lemma tag morph edge parent secedge
#BOS first/1
Der\tder\tART\tNom.Sg\tNK\t500
Bär\tBär\tNN\t--\tNK\t500  %% a remark
,\t,\t$,\t--\t--\t0
brummt\tbrummen\tVVFIN\t--\tHD\t501\tHD\t500
#500\t--\tNP\t--\tSB\t501
#501\t--\tS\t--\t--\t0
#EOS first/1
"""

CONLL2012 = """\
#begin document (uil); part 000
uil\t0\t0\tDe\tLID[bep]\t(TOP(SMAIN(NP*\t-
uil\t0\t1\tuil\tN[soort,ev]\t*)\t-
uil\t0\t2\tskiët\tWW[pv,tgw]\t*)\t-
uil\t0\t3\t)\tLET[]\t*)\t-

#end document
"""

CONLLU = """\
# sent_id = 1
1\tBären\tBär\tNOUN\tNN\tCase=Nom\t2\tnsubj\t_\t_
2\tgehen\tgehen\tVERB\tVVFIN\t_\t0\troot\t_\t_
2.1\tgehen\t_\t_\t_\t_\t_\t_\t_\t_
3-4\tzum\t_\t_\t_\t_\t_\t_\t_\t_
3\tzu\tzu\tADP\tAPPR\t_\t7\tcase\t_\t_
4\tdem\tder\tDET\tART\t_\t7\tdet\t_\t_
5\tEis\tEis\tNOUN\tNN\t_\t7\tcompound\t_\tSpaceAfter=No
6\t-\t-\tPUNCT\t$(\t_\t7\tpunct\t_\tSpaceAfter=No
7\tSee\tSee\tNOUN\tNN\tCase=Dat\t2\tobl\t_\t_

"""

BY_FORMAT = {
    "penn": PENN,
    "alpino": ALPINO,
    "tiger": TIGER,
    "export": EXPORT,
    "conll2012": CONLL2012,
    "conllu": CONLLU,
}
