<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-tree-workbench-stream">
    <comment>Tree Workbench stream</comment>
    <comment xml:lang="zh_CN">Tree Workbench 数据流</comment>
    <sub-class-of type="application/json"/>
    <icon name="tree-workbench"/>
    <glob pattern="*.stream"/>
    <magic priority="60"><match type="string" offset="0:32" value="&quot;tree-workbench stream&quot;"/></magic>
  </mime-type>
  <mime-type type="application/x-tree-workbench-model">
    <comment>Tree Workbench model</comment>
    <comment xml:lang="zh_CN">Tree Workbench 模型</comment>
    <sub-class-of type="application/json"/>
    <icon name="tree-workbench"/>
    <glob pattern="*.model"/>
    <magic priority="60"><match type="string" offset="0:32" value="&quot;tree-workbench model&quot;"/></magic>
  </mime-type>
</mime-info>
