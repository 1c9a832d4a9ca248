"""Finding kinds of node by what the user types."""

from functools import cache

from workbench.language import _
from workbench.nodes.registry import palette_nodes
from workbench.stream.node import Node, Palette
from workbench.translations import Catalog

# What Chinese courses and other versions of Modeler call a node, beside its title here.
_CLASSROOM_TERMS = {
    "delimited": "可变文件 文本文件 分隔文件",
    "spss": "Statistics文件",
    "select": "筛选记录",
    "sample": "抽样 采样",
    "distinct": "区分 删除重复",
    "balance": "均衡 过采样 欠采样",
    "aggregate": "聚合 分类汇总",
    "merge": "连接 横向合并",
    "append": "附加 纵向合并",
    "type": "测量级别 角色 方向",
    "partition": "划分 训练集 测试集",
    "filter": "字段过滤",
    "derive": "导出 衍生 计算变量",
    "filler": "填补 插补",
    "reclassify": "重分类 重新编码",
    "binning": "分级 离散化 分组",
    "normalize": "归一化 规范化",
    "pca": "降维",
    "c50": "决策树 自举法 剪枝",
    "cart": "决策树 C&R树 分类回归树 分类与回归树",
    "c45": "决策树",
    "id3": "决策树",
    "chaid": "决策树 卡方自动交互检测",
    "quest": "决策树",
    "neural": "人工神经网络 BP神经网络 类神经网络",
    "svm": "支持向量机",
    "bayes": "朴素贝叶斯",
    "logistic": "Logistic回归 逻辑斯蒂回归",
    "linear": "线性回归",
    "nonlinear": "非线性回归 曲线拟合",
    "feature_selection": "变量选择 属性选择",
    "auto_model": "自动分类器 自动数值",
    "analysis": "混淆矩阵 重合矩阵 准确率",
    "distribution": "条形图 柱状图",
    "evaluation": "收益图 增益图 提升图",
    "audit": "数据审计 数据质量",
    "matrix": "交叉表 列联表",
    "statistics": "描述统计 相关分析",
}


def find_nodes(query: str) -> list[type[Node]]:
    """Those named so first, then those that mention every word, in English or Chinese."""
    local = _ if query.isascii() else _chinese().gettext
    words = [_letters(word) for word in query.split()]

    def rank(kind: type[Node]) -> int:
        terms = [] if query.isascii() else _CLASSROOM_TERMS.get(kind.key, "").split()
        names = [_letters(name) for name in (local(kind.title), kind.title, kind.key, *terms)]
        if any(name.startswith("".join(words)) for name in names):
            return 0
        about = _letters(f"{local(kind.description)} {kind.description} {local(kind.palette.value)}")
        for position, text in enumerate((" ".join(names), " ".join([*names, about])), 1):
            if all(word in text for word in words):
                return position
        return -1

    kinds = [kind for palette in Palette for kind in palette_nodes(palette)]
    return sorted((kind for kind in kinds if rank(kind) >= 0), key=rank)


@cache
def _chinese() -> Catalog:
    return Catalog("zh_CN")


def _letters(text: str) -> str:
    return "".join(letter for letter in text.casefold() if letter.isalnum())
