#nullable enable
#if !UNITY_2022_3_OR_NEWER
using System;

namespace AOT
{
    /// <summary>Stands in for Unity's mark of a callback, where there is no engine.</summary>
    [AttributeUsage(AttributeTargets.Method)]
    internal sealed class MonoPInvokeCallbackAttribute : Attribute
    {
        public MonoPInvokeCallbackAttribute(Type type) => DelegateType = type;

        public Type DelegateType { get; }
    }
}
#endif
